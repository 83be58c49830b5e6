"""Every method and preprocessing step at a usual size and ten times that, through HTTP.

The list comes from `GET /v1/methods`, so a new method is measured without being added here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from app.solvers.reaction_simulation import reaction
from app.solvers.simulation import gaussian, nir_mixtures
from benchmarks.harness import Row
from benchmarks.service import serving, timed_post, worker_peak
from tests.harness.calls import listed
from tests.harness.service import Process
from tests.support.payloads import eems, one_way

_KINETICS = {"kinetics": {"scheme": "A->B->C", "initial": {"A": 1.0}}}
_OPTIONS = {
    "mcr_als": _KINETICS,
    "upls": {"rbl": True},
    "npls": {"rbl": True},
    "ranges": {"ranges": [[1200, 2200]]},
    "crop": {"emission_nm": [350, 500]},
    "saturation": {"level": 1000},
}
_ABSORBANCE = {"wavelength_nm": [230, 600], "values": [0.04, 0.01]}
_RAMAN_SCAN = {"wavelength_nm": [365, 397, 435], "values": [0, 0.03, 0]}


def _nir(count: int, start: int = 0) -> dict:
    data = nir_mixtures(seed=61, samples=2000, channels=700)
    rows = slice(start, start + count)
    spectra = one_way(data.wavelength_nm, data.values[rows] / 3, data.concentrations[rows, 0], "a")
    return spectra | {"signal": "reflectance"}


def _eem(count: int, start: int = 0) -> dict:
    """Unknowns, which start further on, hold an interferent."""
    rng, excitation, emission = (
        np.random.default_rng(62 + start),
        np.arange(240.0, 330, 3),
        np.arange(340.0, 540, 4),
    )
    amounts = rng.uniform(0.1, 1, (count, 3)) * (1, 1, start > 0)
    profiles = (
        gaussian(excitation[:, None], np.array([270, 300, 282]), 15),
        gaussian(emission[:, None], np.array([390, 450, 425]), 28),
    )
    values = rng.normal(np.einsum("kn,in,jn->kij", amounts, *profiles), 0.003)
    return eems(excitation, emission, values, amounts[:, :2], "ab")


def _eem_to_correct(count: int, start: int = 0) -> dict:
    spectra = _eem(count, start) | {"raman_scan": _RAMAN_SCAN}
    for sample in spectra["samples"]:
        sample["absorbance"] = _ABSORBANCE
    return spectra


def _series(count: int, start: int = 0) -> dict:
    batch = reaction(63 + start, times=np.linspace(0, 1, count) ** 2 * 60, channels=300)
    known = (batch.concentrations, "ABC") if start else ()
    return one_way(batch.wavelength_nm, batch.values, *known, time=batch.times.tolist())


@dataclass(frozen=True)
class _Cost:
    seconds: float
    worker_seconds: float
    megabytes: float
    answer: dict


@dataclass(frozen=True)
class _Pair:
    workload: str
    usual: int
    costs: list[_Cost]
    accuracy: str


def run() -> Iterator[Row]:
    # Freed memory would hide the next job's peak, and giving it back at once slows a job down.
    for timed, weighed in zip(_sweep(), _sweep(MALLOC_TRIM_THRESHOLD_=2**17), strict=True):
        sizes = [
            f"{cost.seconds:.3f} s, worker {cost.worker_seconds:.2f} s and {peak.megabytes:.0f} MB"
            for cost, peak in zip(timed.costs, weighed.costs, strict=True)
        ]
        ratio = timed.costs[1].seconds / timed.costs[0].seconds
        workload = f"{timed.workload}, {10 * timed.usual} against {timed.usual}"
        details = "; ".join(filter(None, [*sizes, timed.accuracy]))
        yield Row(workload, f"{ratio:.1f}x", "<= 12x", ratio <= 12, details)


def _sweep(**variables: object) -> Iterator[_Pair]:
    with serving(**variables) as server:
        for entry in listed(server.client, "methods"):
            chosen = {"name": entry["name"]} | _OPTIONS.get(entry["name"], {})
            for kind in sorted({"eem", "spectrum"} & set(entry["kinds"])):
                yield from _of_entry(server, entry["use"], kind, chosen)
        for selection in ({"name": "sipls", "intervals": 12}, {"name": "cars"}):
            yield from _calibrating(
                server,
                selection["name"],
                _nir,
                60,
                {"method": {"name": "pls", "selection": selection}},
            )


def _of_entry(server: Process, use: str, kind: str, chosen: dict) -> Iterator[_Pair]:
    is_series = chosen["name"] == "mcr_als" or use == "decomposition"
    make, usual = (_eem, 15) if kind == "eem" else (_series, 100) if is_series else (_nir, 60)
    if chosen["name"] in ("inner_filter", "raman_units"):
        make = _eem_to_correct
    name = f"{chosen['name']} on {kind}"
    if use == "decomposition":
        costs = [
            _cost(server, "/v1/decompositions", make(n), {"method": chosen})
            for n in (usual, 10 * usual)
        ]
        yield _Pair(
            f"Decomposing by {name}",
            usual,
            costs,
            f"explains {costs[1].answer['explained_variance_percent']:.3f} %",
        )
    elif use == "calibration":
        yield from _calibrating(server, name, make, usual, {"method": chosen})
    else:
        method = {
            "name": "pls"
            if kind == "spectrum"
            else "npls"
            if chosen["name"] == "constructed_eem"
            else "parafac"
        }
        yield from _calibrating(
            server,
            name,
            make,
            usual,
            {"method": method | _OPTIONS.get(method["name"], {}), "preprocessing": [chosen]},
        )


def _calibrating(
    server: Process, name: str, make: Callable, usual: int, options: dict
) -> Iterator[_Pair]:
    fits = [
        _cost(server, "/v1/calibrations", make(n), options | {"name": "growth"})
        for n in (usual, 10 * usual)
    ]
    yield _Pair(f"Calibrating with {name}", usual, fits, "")
    path = f"/v1/calibrations/{fits[0].answer['id']}/predictions"
    runs = [_cost(server, path, make(n, 1000), {}) for n in (usual, 10 * usual)]
    summary = runs[1].answer["summary"][0]
    yield _Pair(
        f"Predicting with {name}",
        usual,
        runs,
        f"RMSEP {summary['rmsep'] or np.nan:.2g}, {summary['rejected']} rejected",
    )


def _cost(server: Process, path: str, spectra: dict, options: dict) -> _Cost:
    dataset_id = timed_post(server, "/v1/datasets", spectra)[1]["id"]
    (worker,) = server.children()
    Path(f"/proc/{worker.pid}/clear_refs").write_text("5")  # starts its peak afresh
    resting, before = worker_peak(server), sum(worker.cpu_times()[:2])
    seconds, answer = timed_post(server, path, options | {"dataset_id": dataset_id})
    return _Cost(
        seconds, sum(worker.cpu_times()[:2]) - before, (worker_peak(server) - resting) / 1e6, answer
    )
