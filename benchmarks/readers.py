"""A wide CSV against numpy.loadtxt, which reads its numbers and nothing else."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from app.readers.upload import UploadedFile, read_upload
from app.schemas.uploads import ReadingHints
from benchmarks.harness import Row, timed
from benchmarks.service import serving

_SAMPLES, _POINTS = 5000, 1000
_TARGET = 2


def run() -> Iterator[Row]:
    values = np.random.default_rng(0).uniform(0.1, 1.5, (_SAMPLES, _POINTS))
    with serving() as server, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "wide.csv")  # loadtxt is faster on a path than on a stream
        for digits in (6, 17):
            path.write_bytes(_wide_csv(values, digits))
            yield from _rows(path, f"wide CSV {_SAMPLES} × {_POINTS}, {digits} digits", server)


def _wide_csv(values: np.ndarray, digits: int) -> bytes:
    headings = ",".join(["id", "protein (%)", *(str(1000 + i) for i in range(_POINTS))])
    row = ",".join([f"%.{digits}g"] * _POINTS)
    rows = (f"s{i},{10 + i / 1000},{row % tuple(x)}" for i, x in enumerate(values.tolist()))
    return "\n".join([headings, *rows, ""]).encode()


def _rows(path: Path, name: str, server) -> Iterator[Row]:
    content = path.read_bytes()

    def load() -> np.ndarray:
        columns = range(2, _POINTS + 2)
        return np.loadtxt(path, delimiter=",", skiprows=1, usecols=columns)

    def store() -> None:
        server.client.post("/v1/datasets", files={"files": ("x.csv", content)}).raise_for_status()

    peer, expected = timed(load, repeats=3)
    files = [UploadedFile("x.csv", content)]
    ours, reading = timed(lambda: read_upload(files, None, ReadingHints()), repeats=3)
    assert np.array_equal(reading.spectra.values, expected)
    yield _row(f"{name}: read / loadtxt", ours, peer, "CPU")
    pairs = [(_elapsed(store), _elapsed(load)) for _ in range(3)]
    yield _row(f"{name}: stored / loadtxt", *np.min(pairs, axis=0), "wall, over HTTP")


def _elapsed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _row(name: str, ours: float, peer: float, clock: str) -> Row:
    details = f"{ours:.2f} s against {peer:.2f} s, {clock}"
    return Row(name, f"{ours / peer:.2f}x", f"<= {_TARGET}x", ours <= _TARGET * peer, details)
