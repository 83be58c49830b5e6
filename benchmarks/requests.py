"""What the service itself costs: for one spectrum, for many, for a job, and at rest."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import orjson
import psutil

from app.solvers.simulation import nir_mixtures
from benchmarks import bare_route
from benchmarks.harness import Row, at_most, timed, within
from benchmarks.service import Wire, serving
from tests.harness.service import COMMAND, Process, Service, environment
from tests.support.payloads import calibrate, eems, one_way

_STANDARDS, _CHANNELS = 100, 700
_DATA = nir_mixtures(seed=41, samples=_STANDARDS + 10_000, channels=_CHANNELS)


def run() -> Iterator[Row]:
    with serving(workers=2) as server:
        standards = one_way(
            _DATA.wavelength_nm, _DATA.values[:_STANDARDS], _DATA.concentrations[:, 0], "a"
        )
        name = calibrate(server.client, standards, method={"name": "pls"})["name"]
        path = f"/v1/calibrations/{name}/predictions"
        yield from _one_spectrum(server, path)
        yield from _many_spectra(server, path)
        yield _overhead(server)
        yield _idle(server)
    yield from _starting()


def _unknowns(count: int) -> dict:
    return one_way(_DATA.wavelength_nm, _DATA.values[_STANDARDS:][:count].round(6))


def _one_spectrum(server: Process, path: str) -> Iterator[Row]:
    body, wire = orjson.dumps({"spectra": _unknowns(1)}), Wire(server)
    with (
        tempfile.TemporaryDirectory() as folder,
        Process([sys.executable, "-P", bare_route.__file__], Path(folder)) as bare,
    ):
        floor = Wire(bare.connect())
        # In turns, so that both meet the same weather.
        pairs = [
            (wire.median(path, body, repeats=100), floor.median("/rows", body, repeats=100))
            for _ in range(7)
        ]
    ours, bare_seconds = np.median(pairs, axis=0)
    yield within(
        "One NIR spectrum, stored, against a bare route", ours=ours, floor=bare_seconds, target=2
    )
    rate = 1000 / sum(wire.seconds(path, body) for _ in range(1000))
    yield Row(
        "One NIR spectrum, stored, each second", f"{rate:.0f}", ">= 300", rate >= 300, "one client"
    )

    keyed = [wire.seconds(path, body, **{"Idempotency-Key": f"k{n}"}) for n in range(500)]
    yield Row(
        "The same with an Idempotency-Key",
        f"{np.median(keyed) / ours:.2f}x",
        "",
        None,
        "against none",
    )

    noise = np.random.default_rng(0).normal(size=(30, 30, 30))
    endless = {"name": "swanrf", "components": 15, "starts": 100, "tolerance": 1e-15}
    asked = {
        "spectra": eems(range(250, 280), range(400, 430), noise),
        "scatter": "none",
        "method": endless,
    }
    jobs = [server.client.post("/v1/decompositions?wait=0.5", json=asked).json() for _ in range(2)]
    busy = wire.median(path, body, repeats=500)
    for job in jobs:
        assert server.client.post(f"/v1/jobs/{job['job_id']}/cancel").is_success
    time.sleep(4)  # while the workers are replaced, they would slow the next measure
    yield within("The same with every worker busy, against idle", ours=busy, floor=ours, target=3)


def _many_spectra(server: Process, path: str) -> Iterator[Row]:
    def parse(body: bytes) -> np.ndarray:
        document = orjson.loads(body)
        return np.array([each["values"] for each in document.get("spectra", document)["samples"]])

    wire, seconds = Wire(server), {}
    for count in (1000, 10_000):
        body = orjson.dumps({"spectra": _unknowns(count)})
        seconds[count] = min(wire.seconds(path, body) for _ in range(3))
    floor, _ = timed(lambda: parse(body), repeats=3)
    details = "orjson.loads and numpy.array"
    yield within(
        "10 000 NIR spectra, against parsing the body",
        ours=seconds[10_000],
        floor=floor,
        target=3,
        details=details,
    )
    yield within(
        "10 000 NIR spectra, against 1000", ours=seconds[10_000], floor=seconds[1000], target=12
    )
    start = time.perf_counter()
    queued = server.client.post(path, content=body, params={"wait": 0})
    wire.seconds(f"{queued.headers['location']}?wait=60")
    by_worker = (time.perf_counter() - start) / floor
    yield Row(
        "10 000 NIR spectra by a worker, against parsing", f"{by_worker:.2f}x", "", None, "wait=0"
    )
    body = orjson.dumps(
        one_way(range(1000, 2000), np.random.default_rng(1).random((5000, 1000)).round(6))
    )
    ours, (floor, _) = (
        min(wire.seconds("/v1/datasets", body) for _ in range(3)),
        timed(lambda: parse(body), repeats=3),
    )
    yield within(
        "Storing 5000 × 1000 from JSON, against parsing it",
        ours=ours,
        floor=floor,
        target=2,
        details=details,
    )


def _overhead(server: Process) -> Row:
    tiny = eems([250, 260, 270], [400, 410, 420], np.arange(1.0, 19).reshape(2, 3, 3))
    body = orjson.dumps(
        {"spectra": tiny, "scatter": "none", "method": {"name": "dtld", "components": 1}}
    )
    wire, times = Wire(server), []
    for _ in range(60):
        times.append(wire.seconds("/v1/decompositions", body))
        time.sleep(0.03)
    return at_most("A job, from POST to a small result", 1e3 * float(np.median(times)), 30, "ms")


def _idle(server: Process) -> Row:
    processes = [psutil.Process(server.popen.pid), *server.children()]
    time.sleep(2)
    for process in processes:
        process.cpu_percent()
    time.sleep(10)
    return at_most(
        "The idle service, of a core", sum(each.cpu_percent() for each in processes), 3, "%"
    )


def _starting() -> Iterator[Row]:
    def seconds(work) -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    def start() -> float:
        with tempfile.TemporaryDirectory() as folder, Service(Path(folder)) as service:
            return seconds(lambda: service.serve(workers=2))

    def show_help() -> None:
        subprocess.run([COMMAND, "--help"], capture_output=True, check=True, env=environment())

    yield at_most("From start to ready, on a new database", min(start() for _ in range(3)), 3, "s")
    yield at_most("assayd --help", min(seconds(show_help) for _ in range(5)), 0.3, "s")
