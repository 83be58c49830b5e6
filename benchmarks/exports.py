"""Every list and export, and every reader, at one size and ten times that."""

import gc
from collections.abc import Iterator
from functools import partial

from app.cli.main import GC_THRESHOLD
from app.errors import InvalidInput
from app.readers.upload import UploadedFile, read_upload
from app.schemas.uploads import ReadingHints
from app.solvers.simulation import nir_mixtures
from benchmarks.harness import Row, timed, within
from benchmarks.service import Wire, serving
from tests.harness.calls import PLS, fitted, unknowns
from tests.support.payloads import calibrate, created, one_way, predict
from tests.support.public_data import FOLDER

_LISTS = "results", "results/feed", "predictions", "datasets", "jobs", "audit", "calibrations"


def run() -> Iterator[Row]:
    with serving() as server:
        yield from _lists(server)
        yield from _exports(server)
    usual = gc.get_threshold()
    gc.set_threshold(GC_THRESHOLD)  # as in the service, where the readers run
    try:
        yield from _readers()
    finally:
        gc.set_threshold(*usual)


def _lists(server: object) -> Iterator[Row]:
    for _ in range(100):
        predict(server.client, fitted(server.client), unknowns(1))
    wire = Wire(server)
    for path in (*(f"/v1/{name}?" for name in _LISTS), "/v1/results/feed?format=csv&"):
        few, many = (wire.median(f"{path}limit={limit}", repeats=20) for limit in (10, 100))
        yield within(f"GET {path[:-1]}, 100 against 10", ours=many, floor=few, target=12)


def _exports(server: object) -> Iterator[Row]:
    times: dict[str, list[float]] = {}
    for count in (200, 2000):
        data = nir_mixtures(seed=64, samples=count, channels=700)
        calibration = calibrate(
            server.client,
            one_way(data.wavelength_nm, data.values, data.concentrations[:, 0], "a"),
            method=PLS,
        )
        found = created(
            server.client.post(
                "/v1/decompositions",
                json={"dataset_id": calibration["dataset_id"], "method": {"name": "pca"}},
            )
        )
        spectra = f"/v1/datasets/{calibration['dataset_id']}/spectra"
        paths = {
            "Spectra as JSON": spectra,
            "Spectra as CSV": f"{spectra}?format=csv",
            "A calibration": f"/v1/calibrations/{calibration['id']}",
            "A calibration as a file": f"/v1/calibrations/{calibration['id']}/export",
            "Profiles as CSV": f"/v1/decompositions/{found['id']}/profiles",
        }
        for name, path in paths.items():
            times.setdefault(name, []).append(Wire(server).median(path, repeats=3))
    for name, (few, many) in times.items():
        yield within(f"{name}, 2000 × 700 against 200 × 700", ours=many, floor=few, target=12)


def _readers() -> Iterator[Row]:
    """The largest export of each instrument that needs no form field, sent 3 and 30 times."""
    for folder in sorted(
        path for path in FOLDER.with_name("instrument-files").glob("*") if path.is_dir()
    ):
        for path in sorted(folder.iterdir(), key=lambda each: -each.stat().st_size):
            copies = [UploadedFile(f"{n}-{path.name}", path.read_bytes()) for n in range(30)]
            try:
                few, many = (
                    timed(partial(read_upload, copies[:n], None, ReadingHints()), repeats=5)[0]
                    for n in (3, 30)
                )
            except InvalidInput:
                continue
            yield within(
                f"Reading {folder.name}, 30 files against 3",
                ours=many,
                floor=few,
                target=12,
                details=f"{path.stat().st_size / 1e3:.0f} kB each",
            )
            break
