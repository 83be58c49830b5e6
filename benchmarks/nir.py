"""`auto` on one-way spectra, through HTTP: accuracy, honesty, time and memory."""

from collections.abc import Iterator

import numpy as np

from app.solvers.simulation import nir_mixtures
from benchmarks.harness import Row
from benchmarks.service import serving, timed_post, worker_peak
from tests.support import nir_trials, public_data
from tests.support.payloads import one_way

_OTHERS = [
    *(("corn", at) for at in (1, 3)),
    *(("barley", at) for at in (0, 1)),
    *(("soil", at) for at in (1, 2)),
    *(("diesel", at) for at in (0, 1, 2, 5, 6)),
    ("peach", 0),
]


def run() -> Iterator[Row]:
    if public_data.FOLDER.exists():
        with serving() as server:
            yield from _accuracy(server.client, nir_trials.NAMED, judged=True)
            yield from _accuracy(server.client, _OTHERS, judged=False)
    yield from _size(600, 700, {"auto": {}})
    chain = [{"name": "msc"}, {"name": "savitzky_golay", "derivative": 1}]
    plain = {"method": {"name": "pls"}}
    cases = {"pls": plain, "auto": {}, "msc, slope": plain | {"preprocessing": chain}}
    cases["local_pls"] = {"method": {"name": "local_pls"}}
    cases["cars"] = {"method": {"name": "pls", "selection": {"name": "cars"}}}
    yield from _size(20_000, 1000, cases)


def _accuracy(client: object, names: list[tuple[str, int]], *, judged: bool) -> Iterator[Row]:
    ratios, honesty, hits = [], [], []
    for task in (nir_trials.task(*each) for each in names):
        calibration, error, covered = nir_trials.trial(client, task)
        ratios.append(error / nir_trials.tuned_pls_error(task))
        honesty.append(calibration["analytes"][0]["rmsecv"] / error)
        hits.extend(covered)
        method = calibration["method"]
        parts = [*calibration["preprocessing"], method["selection"], method]
        chosen = ", ".join(part["name"] for part in parts if part)
        met = ratios[-1] <= 1.1 if judged else None
        yield Row(
            f"{task.name}: RMSEP over a tuned PLS's",
            f"{ratios[-1]:.2f}",
            "<= 1.1" * judged,
            met,
            chosen,
        )
    mean, median, coverage = np.exp(np.mean(np.log(ratios))), np.median(honesty), np.mean(hits)
    for name, figure, target, met in (
        ("Geometric mean", mean, "<= 0.5", mean <= 0.5),
        ("Median of rmsecv over RMSEP", median, "0.85-1.2", 0.85 <= median <= 1.2),
        ("Coverage", coverage, ">= 0.9", coverage >= 0.9),
    ):
        yield Row(name, f"{figure:.2f}", target * judged, met if judged else None)


def _size(samples: int, channels: int, cases: dict[str, dict]) -> Iterator[Row]:
    drawn = nir_mixtures(50, samples, channels)
    with serving() as server:

        def stored(rows: slice) -> dict:
            spectra = one_way(
                drawn.wavelength_nm, drawn.values[rows].round(5), drawn.concentrations[rows, 0], "y"
            )
            return {
                "name": "size",
                "dataset_id": timed_post(server, "/v1/datasets", spectra)[1]["id"],
            }

        timed_post(server, "/v1/calibrations", stored(slice(12)))
        idle, body = worker_peak(server), stored(slice(None))
        for name, options in cases.items():
            seconds = timed_post(server, "/v1/calibrations", body | options)[0]
            yield Row(f"Calibrating {samples} x {channels}, {name}", f"{seconds:.1f} s")
            if samples > 10_000:
                memory = (worker_peak(server) - idle) / drawn.values.nbytes
                yield Row(
                    "    peak memory so far, over the array", f"{memory:.1f}x", "<= 4x", memory <= 4
                )
