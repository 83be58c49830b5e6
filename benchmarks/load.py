"""Many clients for a long time, and a second worker. `SOAK_SECONDS` shortens the first."""

import os
import random
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import orjson
import psutil
from threadpoolctl import threadpool_limits

from app.analysis.decomposition import decompose
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra import EemSpectra
from app.schemas.stacking import to_set
from benchmarks.harness import Row
from benchmarks.service import DATABASES, Wire, installation, serving
from tests.harness.calls import PLS, fitted, get, post, standards, unknowns
from tests.support.payloads import eems

_CLIENTS = 32
_SPECTRA = eems(range(250, 280), range(400, 430), np.random.default_rng(0).normal(size=(30,) * 3))
_METHOD = {"name": "swanrf", "components": 10, "tolerance": 1e-15, "max_iterations": 1500}
_OPTIONS = {"scatter": "none", "method": _METHOD}
_JOBS = 8


def run() -> Iterator[Row]:
    yield _second_worker()
    for database in DATABASES:
        yield _soak(database, float(os.environ.get("SOAK_SECONDS", 600)))


def _soak(database: str, seconds: float) -> Row:
    with installation(database) as (service, _):
        server = service.serve(workers=2)
        path = f"/v1/calibrations/{fitted(server.client)['name']}/predictions"
        weighted = {
            (path, orjson.dumps({"spectra": unknowns(1)})): 900,
            (path, orjson.dumps({"spectra": unknowns(260)})): 3,
            (
                "/v1/calibrations?wait=600",
                orjson.dumps({"name": "soak", "spectra": standards(), "method": PLS}),
            ): 3,
            ("/v1/results/feed", None): 30,
            ("/v1/results?sample_id=s1&limit=10", None): 64,
        }
        end, resident = time.monotonic() + seconds, []

        def keep_asking(seed: int) -> list[float]:
            wire, rng, times = Wire(server), random.Random(seed), []
            while time.monotonic() < end:
                times.append(wire.seconds(*rng.choices(list(weighted), weighted.values())[0]))
            return times

        with ThreadPoolExecutor(_CLIENTS) as threads:
            asking = threads.map(keep_asking, range(_CLIENTS))
            while time.monotonic() < end:
                time.sleep(seconds / 40)
                resident.append(psutil.Process(server.popen.pid).memory_info().rss / 1e6)
            times = [each for one in asking for each in one]
        complaints = sum('"INFO"' not in line for line in server.output.splitlines()[1:])
    early, late = (statistics.median(quarter) for quarter in np.array_split(resident, 4)[1::2])
    details = (
        f"{len(times) / seconds:.0f} requests a second, median {1e3 * np.median(times):.0f} ms; "
        f"{early:.0f} MB in the second quarter and {late:.0f} MB in the last"
    )
    name = f"{_CLIENTS} clients for {seconds:g} s, {database}"
    return Row(
        name, f"{complaints} errors", "0, flat", not complaints and late < 1.1 * early, details
    )


def _second_worker() -> Row:
    ours, plain = (timer(1) / timer(2) for timer in (_through_the_service, _in_plain_processes))
    details = f"{ours:.2f}x against {plain:.2f}x"
    return Row(
        "Two workers' gain, over that of two plain processes",
        f"{ours / plain:.2f}",
        ">= 0.9",
        ours >= 0.9 * plain,
        details,
    )


def _through_the_service(workers: int) -> float:
    body = {"spectra": _SPECTRA} | _OPTIONS
    with serving(workers) as server:

        def compute(count: int) -> None:
            for job in [
                post(server.client, "/v1/decompositions?wait=0", body, 202) for _ in range(count)
            ]:
                assert (
                    get(server.client, f"/v1/jobs/{job['job_id']}", wait=100)["status"]
                    == "succeeded"
                )

        return _seconds(compute, workers)


def _in_plain_processes(workers: int) -> float:
    with ProcessPoolExecutor(workers) as pool:
        return _seconds(lambda count: list(pool.map(_fit, range(count))), workers)


def _fit(_number: int) -> None:
    with threadpool_limits(1):
        decompose(
            to_set(EemSpectra(**_SPECTRA)), DecompositionSpecification(**_OPTIONS), lambda _: None
        )


def _seconds(compute, workers: int) -> float:
    compute(workers)
    start = time.perf_counter()
    compute(_JOBS)
    return time.perf_counter() - start
