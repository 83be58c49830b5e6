"""Bagging, boosting, siPLS and CARS against loops over ikpls that give the same numbers."""

import time
from collections.abc import Callable, Iterator
from dataclasses import astuple, dataclass
from functools import partial

import numpy as np

from app.solvers.regression.bagging import fit_bagging
from app.solvers.regression.boosting import fit_boosting
from app.solvers.regression.cars import select_cars
from app.solvers.regression.intervals import select_intervals
from app.solvers.simulation import nir_mixtures
from benchmarks.harness import Row, speed_up, timed
from benchmarks.service import serving, timed_post
from tests.support.ikpls_loops import Loops
from tests.support.payloads import one_way

COMPONENTS = 10
FOLDS = 5
AGREEMENT = 1e-6
WIDE, TALL = (144, 4200), (5000, 300)


@dataclass(frozen=True)
class Workload:
    name: str
    solver: Callable
    loop: Callable
    options: dict
    target: float
    """On wide data, against the plain loop."""
    peer_repeats: int = 2


_FOLDED = select_intervals, select_cars
_ENSEMBLE = {"members": 500, "seed": 0}
_INTERVALS = {"intervals": 20, "sizes": (2, 3, 4)}
WORKLOADS = [
    Workload("Bagging of 500", fit_bagging, Loops.bagging, _ENSEMBLE, 60),
    Workload("Boosting of 500", fit_boosting, Loops.boosting, _ENSEMBLE, 10),
    Workload("siPLS of 6175 sets", select_intervals, Loops.intervals, _INTERVALS, 15, 1),
    Workload("CARS of 50 runs", select_cars, Loops.cars, {"runs": 50, "seed": 0}, 4, 5),
]


def run() -> Iterator[Row]:
    for workload in WORKLOADS:
        plain, compressed = Loops(COMPONENTS), Loops(COMPONENTS, compress=True)
        peers = {"ikpls": (plain, workload.target), "ikpls after QR": (compressed, 2)}
        yield from _compare(workload, WIDE, peers)
        # Its second algorithm is the faster in cross-validation, and the slower for one fit.
        tall = Loops(COMPONENTS, algorithm=2 if workload.solver in _FOLDED else 1)
        yield from _compare(workload, TALL, {"ikpls": (tall, 2)})
    yield from _over_http()


def _compare(
    workload: Workload, shape: tuple[int, int], peers: dict[str, tuple[Loops, float]]
) -> Iterator[Row]:
    drawn = nir_mixtures(0, *shape)
    data = [drawn.values, drawn.concentrations[:, 0].copy()]
    if workload.solver in _FOLDED:
        data.append(np.arange(shape[0]) % FOLDS)
    solve = partial(workload.solver, *data, components=COMPONENTS, **workload.options)
    ours, found = timed(solve, repeats=3 * workload.peer_repeats)
    for name, (loops, target) in peers.items():
        loop = partial(workload.loop, loops, *data, **workload.options)
        peer, expected = timed(loop, repeats=workload.peer_repeats)
        gap = max(map(_relative_gap, astuple(found), expected))
        title = f"{workload.name}, {shape[0]} x {shape[1]}, against {name}"
        yield speed_up(title, ours=ours, peer=peer, target=target, details="CPU time")
        yield Row(
            "  largest relative difference", f"{gap:.0e}", f"<= {AGREEMENT}", gap <= AGREEMENT
        )


def _relative_gap(found: np.ndarray, expected: np.ndarray) -> float:
    if np.shape(found) != np.shape(expected):
        return np.inf
    return np.abs(found - expected).max() / np.abs(expected).max()


def _over_http() -> Iterator[Row]:
    """Both on the clock, as the service's time is spread over processes."""
    drawn = nir_mixtures(0, *WIDE)
    x, y, members = drawn.values.round(5), drawn.concentrations[:, 0].copy(), 1000
    peer = []
    for _ in range(3):
        start = time.perf_counter()
        Loops(COMPONENTS).bagging(x, y, members=members, seed=0)
        peer.append(time.perf_counter() - start)
    spectra = one_way(drawn.wavelength_nm, x, y, "y")
    method = {"name": "bagging_pls", "members": members, "components": COMPONENTS}
    with serving() as server:
        stored = {"dataset_id": timed_post(server, "/v1/datasets", spectra)[1]["id"]}
        for name, source in {
            "stored dataset": stored,
            "spectra as JSON": {"spectra": spectra},
        }.items():
            body = {"name": "bagged", "method": method} | source
            ours = min(timed_post(server, "/v1/calibrations", body)[0] for _ in range(6))
            title = f"Validated, stored bagging of {members} over HTTP, {name}"
            yield speed_up(title, ours=ours, peer=min(peer), target=5, details="bare ikpls fits")
