"""Trials of the promise that what was accepted is kept, once. Tests run them small, and
`python -m benchmarks faults` at full size. Each raises AssertionError if the promise is broken."""

import random
import resource
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import httpx
import numpy as np
import psutil

from tests.harness.calls import (
    BY_A_WORKER,
    PLS,
    fitted,
    get,
    listed,
    predict_by_a_worker,
    read_feed,
    standards,
    submit,
    unique,
    unknowns,
)
from tests.harness.receiver import listening
from tests.harness.service import eventually
from tests.support.payloads import column


class Installation:
    """An API and worker processes that are started again when they are killed."""

    def __init__(self, service, *, api_workers, worker_processes):
        self._service, self._api_workers = service, api_workers
        self.api = service.serve(api_workers)
        self.workers = [service.work() for _ in range(worker_processes)]
        self.statuses = Counter()

    def kill(self, what, rng):
        if what == "api":
            self.api.stop(signal.SIGKILL)
            self.api = self._service.serve(self._api_workers)
            return
        victim = rng.choice(self.workers)
        if what == "worker":
            victim.stop(signal.SIGKILL)
            self.workers[self.workers.index(victim)] = self._service.work()
        else:
            with suppress(psutil.NoSuchProcess, IndexError):
                rng.choice(victim.children()).kill()

    def post(self, path, body):
        """As an instrument would: again under one key, until it is accepted."""
        headers = {"Idempotency-Key": unique()}

        def accepted():
            with suppress(httpx.TransportError):
                response = self.api.client.post(
                    path, json=body, headers=headers, params={"wait": 0}
                )
                self.statuses[response.status_code] += 1
                assert response.status_code in (201, 202, 503), response.text
                return response.is_success and response.json()

        return eventually(accepted)


def everything(client, collection, **params):
    page = get(client, f"/v1/{collection}", limit=1000, **params)
    more = page["next_cursor"] and everything(
        client, collection, **params | {"cursor": page["next_cursor"]}
    )
    return page["items"] + (more or [])


def assert_stored_once(client, runs):
    """These are all the runs there are, each is whole, and the feed has each result once."""
    whole = [get(client, f"/v1/predictions/{run['id']}", wait=100) for run in runs]
    assert {run["status"] for run in whole} == {"succeeded"}
    assert len(everything(client, "predictions")) == len(runs)
    ids = sorted(result["id"] for run in whole for result in run["results"])
    assert sorted(result["id"] for result in read_feed(client)[0]) == ids
    return whole


def kill_storm(service, *, jobs, kills, worker_processes):
    """Returns how many jobs had to start again."""
    site, rng = (
        Installation(service, api_workers=0, worker_processes=worker_processes),
        random.Random(1),
    )
    calibration, batch = fitted(site.api.client), unknowns(BY_A_WORKER)
    undisturbed = predict_by_a_worker(site.api.client, calibration, batch)
    requests = [
        (
            f"/v1/calibrations/{calibration['id']}/predictions",
            {"dataset_id": undisturbed["dataset_id"]},
        ),
        ("/v1/calibrations", {"name": "storm", "spectra": standards(), "method": PLS}),
    ]
    with ThreadPoolExecutor(2) as threads:
        posted = []
        for kill in range(kills):
            posted += [
                threads.submit(site.post, *requests[n % 2]) for n in range(kill, jobs, kills)
            ]
            posted[-1 - rng.randrange(jobs // kills)].result()
            time.sleep(rng.uniform(0, 0.5))
            site.kill(("child", "worker", "api")[kill % 3], rng)
    client, accepted = site.api.client, [each.result() for each in posted]

    runs = assert_stored_once(client, [undisturbed, *(a for a in accepted if "results" in a)])
    assert all(
        np.array_equal(column(run, "estimate"), column(undisturbed, "estimate")) for run in runs
    )
    versions = [
        get(client, f"/v1/calibrations/{a['id']}", wait=100) for a in accepted if "version" in a
    ]
    assert sorted(each["version"] for each in versions) == list(range(1, len(versions) + 1))
    assert all(each["standards"] == calibration["standards"] for each in versions)
    assert len(everything(client, "jobs")) == jobs + 2
    return sum(job["starts"] > 1 for job in everything(client, "jobs"))


def lost_host(service, *, comes_back, **settings):
    """Hosts share no folder. Returns the seconds until another has finished the job."""
    client = service.serve(workers=0).client
    lost = service.work(ASSAYD_DATA_DIR=unique(), **settings)
    (child,) = lost.children()
    child.suspend()
    calibration = submit(client)
    job = f"/v1/jobs/{calibration['job_id']}"
    eventually(lambda: get(client, job)["status"] == "running")
    peer = service.work(ASSAYD_DATA_DIR=unique(), **settings)

    lost.popen.send_signal(signal.SIGSTOP if comes_back else signal.SIGKILL)
    began = time.monotonic()
    with suppress(psutil.NoSuchProcess):
        child.resume()
    finished = get(client, job, wait=100)
    seconds = time.monotonic() - began

    assert (finished["status"], finished["starts"]) == ("succeeded", 2)
    if comes_back:
        peer.stop()
        lost.popen.send_signal(signal.SIGCONT)
        assert fitted(client)["status"] == "succeeded"
    history = get(client, f"/v1/calibrations/{calibration['id']}")["history"]
    assert [entry["action"].partition(".")[2] for entry in history] == [
        "requested",
        "succeeded",
        "approved",
    ]
    return seconds


def outage_under_load(service, outage):
    """`outage(site)` is a block in which nothing can be stored. Returns the runs stored."""
    site, over, runs = (
        Installation(service, api_workers=1, worker_processes=0),
        threading.Event(),
        [],
    )
    path = f"/v1/calibrations/{fitted(site.api.client)['id']}/predictions"

    def keep_posting(count):
        while not over.is_set():
            runs.append(site.post(path, {"spectra": unknowns(count)}))
            time.sleep(count / 1000)

    with ThreadPoolExecutor() as threads:
        clients = [threads.submit(keep_posting, count) for count in (10, 20, BY_A_WORKER)]
        try:
            eventually(lambda: len(runs) >= 10)
            with outage(site):
                eventually(lambda: site.statuses[503] >= 20)
            before = len(runs)
            eventually(lambda: len(runs) >= before + 10)
        finally:
            over.set()
    for each in clients:
        each.result()
    whole = assert_stored_once(site.api.client, runs)
    assert len(everything(site.api.client, "datasets")) == 1 + len(runs)
    assert {len(run["results"]) for run in whole} <= {20, 40, 2 * BY_A_WORKER}
    return len(runs)


@contextmanager
def restart_of(server, _site):
    server.crash()
    try:
        yield
    finally:
        server.start()


@contextmanager
def full_disk(site):
    """The process may not write past the start of any file, which SQLite meets as a full disk."""
    process = psutil.Process(site.api.popen.pid)
    process.rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    try:
        yield
    finally:
        process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)


def failing_receiver(service, *, results, kills):
    """Returns how many calls it took to deliver how many messages."""
    site, rng = Installation(service, api_workers=1, worker_processes=0), random.Random(2)
    path = f"/v1/calibrations/{fitted(site.api.client)['id']}/predictions"
    with listening() as lims, ThreadPoolExecutor(4) as threads:
        lims.register(site.api.client)
        lims.answer = lambda: (500, {})
        posted = []
        for kill in range(kills):
            calls = len(lims.calls)
            posted += [
                threads.submit(site.post, path, {"spectra": unknowns(10)})
                for _ in range(kill, results // 20, kills)
            ]
            eventually(lambda calls=calls: len(lims.calls) > calls + 5)
            site.kill("api", rng)
        lims.answer = lambda: (204, {})
        runs = assert_stored_once(site.api.client, [each.result() for each in posted])
        eventually(lambda: not listed(site.api.client, "deliveries", status="pending"))

    ids = sorted(result["id"] for run in runs for result in run["results"])
    # Messages are kept by their id, so a result under two ids would show twice.
    assert sorted(result["id"] for result in lims.results()) == ids
    assert len(ids) == results
    return len(lims.calls), len(lims.messages)
