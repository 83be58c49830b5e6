"""Jobs under cancellation, crashes and restarts. A frozen child holds a job in `running`."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pytest

from tests.harness import databases
from tests.harness.calls import (
    BY_A_WORKER,
    PLS,
    fitted,
    get,
    listed,
    predict_by_a_worker,
    refused,
    standards,
    submit,
    unique,
    unknowns,
)
from tests.harness.service import eventually
from tests.support.payloads import eems, predict


def job_of(client, resource, **params):
    return get(client, f"/v1/jobs/{resource['job_id']}", **params)


def hold(process, client, **options):
    """A calibration that is running in a frozen child, and that child."""
    (child,) = process.children()
    child.suspend()
    calibration = submit(client, **options)
    eventually(lambda: job_of(client, calibration)["status"] == "running")
    return calibration, child


def cancel(client, resource):
    return client.post(f"/v1/jobs/{resource['job_id']}/cancel")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


sqlite_only = pytest.mark.parametrize("database", ["sqlite"])


@sqlite_only
def test_children_end_with_a_killed_service_whose_job_resumes_at_once(service):
    first = service.serve()
    running, child = hold(first, first.client)

    first.stop(signal.SIGKILL)
    with suppress(psutil.NoSuchProcess):
        child.resume()
    eventually(lambda: has_ended(child))
    client = service.serve(ASSAYD_TAKEOVER_SECONDS=1000).client

    assert job_of(client, running, wait=60).items() >= {"status": "succeeded", "starts": 2}.items()


@sqlite_only
def test_a_worker_finishes_its_job_before_it_stops_and_takes_no_more(service):
    client, worker = service.serve(workers=0).client, service.work(ASSAYD_DRAIN_SECONDS=100)
    running, child = hold(worker, client)
    queued = submit(client)

    worker.popen.terminate()
    worker.expect("Draining")
    child.resume()

    assert worker.popen.wait() == 0
    assert [job_of(client, each)["status"] for each in (running, queued)] == ["succeeded", "queued"]
    refused(client.get("/ready"), 503, "no_workers")


@sqlite_only
def test_a_stop_answers_those_who_wait_and_the_job_resumes(service):
    first = service.serve()
    running, child = hold(first, first.client)
    waiters = 45  # more than the API has threads
    body = {"name": unique(), "spectra": standards(), "method": PLS}

    with ThreadPoolExecutor(waiters) as threads:
        post = first.client.post
        waiting = [
            threads.submit(post, "/v1/calibrations?wait=3600", json=body) for _ in range(waiters)
        ]
        eventually(lambda: len(listed(first.client, "jobs", status="queued")) == waiters)
        assert first.stop() == 0

    assert {each.result().status_code for each in waiting} == {202}
    assert has_ended(child)
    assert "Traceback" not in first.output
    client = service.serve().client
    assert job_of(client, running, wait=60)["status"] == "succeeded"
    eventually(lambda: len(listed(client, "jobs", status="succeeded")) == 1 + waiters)


@sqlite_only
def test_a_crashed_job_runs_again_and_one_that_always_crashes_fails_alone(service):
    process = service.serve()
    client = process.client
    unlucky, child = hold(process, client)
    child.kill()
    assert job_of(client, unlucky, wait=60).items() >= {"status": "succeeded", "starts": 2}.items()

    doomed, _ = hold(process, client)

    def kill_until_it_fails():
        for each in process.children():
            with suppress(psutil.NoSuchProcess):
                each.kill()
        return job_of(client, doomed)["error"]

    assert eventually(kill_until_it_fails)["code"] == "worker_died"
    assert fitted(client)["status"] == "succeeded"


@pytest.mark.parametrize("database", ["postgresql"])
def test_workers_in_other_processes(service):
    client = service.serve(workers=0).client
    never_started = submit(client)
    assert cancel(client, never_started).json()["status"] == "cancelled"
    worker = service.work()
    calibration = fitted(client)
    assert job_of(client, never_started)["starts"] == 0

    running, child = hold(worker, client)
    # Though every worker is busy with a calibration:
    assert predict(client, calibration, unknowns())["results"]
    assert predict_by_a_worker(client, calibration, unknowns(BY_A_WORKER))["results"]
    assert cancel(client, running).json()["status"] == "cancelled"

    eventually(lambda: has_ended(child))
    assert fitted(client)["status"] == "succeeded"
    assert cancel(client, running).status_code == 200
    assert get(client, f"/v1/calibrations/{running['id']}")["analytes"] == []
    refused(cancel(client, calibration), 409, "job_finished")
    assert worker.stop(signal.SIGINT) == 0


@sqlite_only
def test_an_approval_that_was_overtaken_is_dropped(service):
    process, name = service.serve(), unique()
    client = process.client
    original = fitted(client, name=name)

    during_rollback, child = hold(process, client, name=name)
    assert client.post(f"/v1/calibrations/{original['id']}/approve").status_code == 200
    child.resume()
    assert job_of(client, during_rollback, wait=60)["status"] == "succeeded"

    slow, child = hold(process, client, name=name)
    service.work()
    fitted(client, name=name)
    child.resume()

    assert job_of(client, slow, wait=60).items() >= {"status": "succeeded", "starts": 1}.items()
    states = [each["state"] for each in listed(client, "calibrations", name=name)]
    assert states == ["approved", "draft", "draft", "retired"]


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_database_outage_neither_loses_a_job_nor_blocks_a_stop(service):
    process = service.serve()
    client = process.client
    running, child = hold(process, client)

    with databases.outage(service.database_url):
        child.resume()
        process.expect("waits for the database|automatically retried")
        refused(client.get("/health"), 503, "database_unavailable")
    assert job_of(client, running, wait=60)["status"] == "succeeded"

    _, child = hold(process, client)
    with databases.outage(service.database_url):
        process.stop()
    assert has_ended(child)


def test_a_long_job_shows_progress_and_can_be_cancelled(api):
    noise = np.random.default_rng(0).normal(size=(20, 20, 20))
    method = {"name": "swanrf", "components": 10, "starts": 100, "tolerance": 1e-15}
    body = {"spectra": eems(range(250, 270), range(400, 420), noise), "scatter": "none"}
    accepted = api.post("/v1/decompositions?wait=0", json=body | {"method": method}).json()

    assert 0 < eventually(lambda: job_of(api, accepted)["progress"]) < 1
    cancel(api, accepted)

    cancelled = get(api, f"/v1/decompositions/{accepted['id']}")
    assert (cancelled["status"], cancelled["profiles"]) == ("cancelled", None)
    assert listed(api, "decompositions", status="cancelled")[0]["id"] == accepted["id"]
