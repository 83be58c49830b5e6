"""The client and the command against plain HTTP, on the clock and through one real service."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import orjson

from app.client import Client, one_way
from app.solvers.simulation import nir_mixtures
from benchmarks.harness import Row, speed_up
from benchmarks.service import serving
from tests.client.lab import scan, url_of
from tests.harness.calls import fitted
from tests.harness.service import COMMAND, KEY, environment
from tests.support import payloads

_SCRIPT = """import sys, httpx
url, key, path = sys.argv[1:]
files, headers = {"files": open(path, "rb")}, {"Authorization": f"Bearer {key}"}
print(httpx.post(url, files=files, headers=headers, timeout=600).raise_for_status().text)"""
_WATCHED = 200


def run() -> Iterator[Row]:
    with (
        serving() as server,
        Client(url_of(server.client), KEY) as assayd,
        tempfile.TemporaryDirectory() as scratch,
    ):
        name = fitted(server.client)["name"]
        yield from _calls(server.client, assayd, name, Path(scratch))
        yield from _commands(server.client, name, Path(scratch))


def _calls(plain, assayd, name: str, scratch: Path) -> Iterator[Row]:
    (path := scratch / "one.csv").write_bytes(scan()[0])
    url = f"/v1/calibrations/{name}/predictions"
    ours, peer = _in_turn(
        lambda: assayd.predict(name, path),
        lambda: payloads.created(plain.post(url, files={"files": (path.name, path.read_bytes())})),
        repeats=100,
    )
    yield _overhead("client: predict one file", ours, peer, 1.25, "httpx alone")

    data = nir_mixtures(seed=0, samples=5000, channels=1000)
    axis, values, known = data.wavelength_nm, data.values, data.concentrations[:, 0]

    def as_lists() -> None:
        body = json.dumps(payloads.one_way(axis, values, known, ["a"]))
        payloads.created(plain.post("/v1/datasets", content=body))

    def by_orjson() -> None:
        samples = [
            {"id": str(i), "values": row, "concentrations": {"a": known[i]}}
            for i, row in enumerate(values)
        ]
        spectra = {"kind": "spectrum", "axis": axis, "axis_unit": "nm", "samples": samples}
        body = orjson.dumps(spectra, option=orjson.OPT_SERIALIZE_NUMPY)
        payloads.created(plain.post("/v1/datasets", content=body))

    def store(**facts) -> None:
        assayd.store(one_way(values, axis, "nm", concentrations={"a": known}, **facts))

    packed, described, lists, tuned = _in_turn(
        store, lambda: store(dilution=2), as_lists, by_orjson, repeats=2
    )
    what = "client: store 5000 x 1000"
    yield speed_up(what, ours=packed, peer=lists, target=2, details="JSON from Python lists")
    yield speed_up(what, ours=packed, peer=tuned, target=2, details="JSON from orjson")
    yield speed_up(
        f"{what}, with dilutions", ours=described, peer=lists, target=2, details="Python lists"
    )
    table = np.column_stack([np.arange(len(values)), values])
    heading = ",".join(["id", *map(str, axis)])
    np.savetxt(scratch / "many.csv", table, "%.6g", ",", header=heading, comments="")


def _commands(plain, name: str, scratch: Path) -> Iterator[Row]:
    base, variables = url_of(plain), environment(ASSAYD_KEY=KEY, no_proxy="*")
    data = nir_mixtures(seed=0, samples=200, channels=1000)
    standards = payloads.one_way(data.wavelength_nm, data.values, data.concentrations, "abc")
    wide = payloads.calibrate(plain, standards, method={"name": "pls", "components": 10})["name"]

    def call(*words: object) -> None:
        done = subprocess.run(list(map(str, words)), env=variables, capture_output=True)
        assert done.returncode in (0, 3), done.stderr

    (seconds,) = _in_turn(lambda: call(COMMAND, "--help"), repeats=10)
    yield Row("assayd --help", f"{seconds:.2f} s", "< 0.3 s", seconds < 0.3)

    for file, calibration, repeats in (("one.csv", name, 5), ("many.csv", wide, 2)):
        path, url = scratch / file, f"{base}/v1/calibrations/{calibration}/predictions?wait=300"
        ours, peer = _in_turn(
            lambda p=path, c=calibration: call(COMMAND, "predict", p, "-c", c, "--url", base),
            lambda p=path, u=url: call(sys.executable, "-c", _SCRIPT, u, KEY, p),
            repeats=repeats,
        )
        workload = f"assayd predict, {path.stat().st_size / 1e3:.0f} kB"
        yield _overhead(workload, ours, peer, None, "a script with httpx that prints the JSON")

    (folder := scratch / "watched").mkdir()
    for number in range(_WATCHED):
        (folder / f"{number}.csv").write_bytes(scan(number)[0])
    words = COMMAND, "watch", folder, "-c", name, "--url", base, "--once", "--settle", 0.1
    (seconds,) = _in_turn(lambda: call(*words), repeats=1)
    assert len(list(folder.glob("*.assayd-result.json"))) == _WATCHED
    yield Row(f"assayd watch, a backlog of {_WATCHED} files", f"{_WATCHED / seconds:.0f} a second")


def _in_turn(*works: Callable[[], object], repeats: int) -> list[float]:
    """The least seconds of each. Taking turns spreads other load evenly."""
    times = np.empty((repeats, len(works)))
    for turn, column in np.ndindex(times.shape):
        start = time.perf_counter()
        works[column]()
        times[turn, column] = time.perf_counter() - start
    return times.min(axis=0).tolist()


def _overhead(workload: str, ours: float, peer: float, most: float | None, details: str) -> Row:
    times, ratio = f"{ours * 1e3:.4g} ms against {peer * 1e3:.4g} ms; {details}", ours / peer
    target, met = ("", None) if most is None else (f"<= {most:g}x", ratio <= most)
    return Row(workload, f"{ratio:.2f}x time", target, met, times)
