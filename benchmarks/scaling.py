"""How the time and the worker's memory grow with the number of EEMs, over HTTP."""

from collections.abc import Callable, Iterator

import numpy as np

from benchmarks.harness import Row
from benchmarks.service import serving, timed_post, worker_peak
from tests.support.assays import HUMIC_EMISSION_NM, HUMIC_EXCITATION_NM, humic_like
from tests.support.payloads import calibrate, eems

_SEED = 78
GRID = HUMIC_EXCITATION_NM, HUMIC_EMISSION_NM


def run() -> Iterator[Row]:
    method = {"name": "parafac", "components": 6, "nonnegative": True}
    yield from _growth("Decomposing", 2000, lambda _: ("/v1/decompositions", {"method": method}))
    yield from _growth("Quantifying", 500, _prediction)


def _prediction(client: object) -> tuple[str, dict]:
    """Two of the six species are calibrated."""
    _, excitation, emission = humic_like(_SEED, 1)
    rng = np.random.default_rng(0)
    known = rng.uniform(0.2, 4, (8, 2))
    values = np.einsum("kn,in,jn->kij", known, excitation[:, 1:3], emission[:, 1:3])
    calibration = calibrate(client, eems(*GRID, rng.normal(values, 0.01), known, "ab"))
    return f"/v1/calibrations/{calibration['id']}/predictions", {}


def _growth(name: str, count: int, prepare: Callable) -> Iterator[Row]:
    values = humic_like(_SEED, count)[0]
    with serving() as server:
        path, options = prepare(server.client)
        small, large = (
            timed_post(server, "/v1/datasets", eems(*GRID, each))[1]["id"]
            for each in (values[: count // 10], values)
        )
        warm = timed_post(server, "/v1/datasets", eems(*GRID, values[:8]))[1]["id"]
        timed_post(server, path, options | {"dataset_id": warm})
        idle = worker_peak(server)
        few, many = (
            timed_post(server, path, options | {"dataset_id": each})[0] for each in (small, large)
        )
        memory = (worker_peak(server) - idle) / values.nbytes
    times = f"{many:.2f} s against {few:.2f} s"
    yield Row(
        f"{name} {count} EEMs, against a tenth of them",
        f"{many / few:.1f}x",
        "<= 12x",
        many <= 12 * few,
        times,
    )
    details = f"beyond a warm worker's {idle / 1e6:.0f} MB; array {values.nbytes / 1e6:.0f} MB"
    yield Row(
        f"{name} {count} EEMs, peak memory over the array",
        f"{memory:.1f}x",
        "<= 4x",
        memory <= 4,
        details,
    )
