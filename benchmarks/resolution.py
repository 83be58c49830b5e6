"""The speed of MCR-ALS beside pyMCR, and of EFA beside an SVD for every window."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from app.solvers.reaction_simulation import elution
from app.solvers.resolution.als import mcr_als
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.efa import evolving_factors
from benchmarks.harness import Row, speed_up, timed
from tests.support.resolution_peers import efa_by_svd, pymcr, window_by_svd

_ITERATIONS = 50
_CURVES = 5
_SAMPLED_WINDOWS = 8
_SECONDS = 5


def run() -> Iterator[Row]:
    for count, channels in ((100, 700), (2000, 1000)):
        for species in (3, 5):
            yield _als(count, channels, species)
    yield _short_efa()
    yield _long_efa()


def _als(count: int, channels: int, species: int) -> Row:
    series = elution(0, species, count=count, channels=channels)
    values, start = series.values, series.values[series.concentrations.argmax(axis=0)].T
    classic = partial(mcr_als, max_iterations=_ITERATIONS, tolerance=-1, momentum=False)
    ours, fit = timed(partial(classic, values, start, Constraints()), repeats=9)
    peer, (_, spectra) = timed(partial(pymcr, values, start, _ITERATIONS), repeats=3)
    apart = np.abs(fit.spectra - spectra).max() / spectra.max()
    details = f"{fit.iterations} iterations from one start; spectra agree to {apart:.0e}"
    workload = f"MCR-ALS, {count} x {channels}, {species} species, against pyMCR with NNLS"
    return speed_up(workload, ours=ours, peer=peer, target=20, details=details)


def _short_efa() -> Row:
    values = elution(0, count=100, channels=700).values
    ours, found = timed(partial(evolving_factors, values, _CURVES))
    peer, exact = timed(partial(efa_by_svd, values, _CURVES))
    apart = np.abs(np.subtract([found.forward, found.backward], exact)).max() / exact[0].max()
    workload = "EFA, 100 x 700, against an SVD per window"
    return speed_up(workload, ours=ours, peer=peer, target=6, details=f"agree to {apart:.0e}")


def _long_efa() -> Row:
    values = elution(0, count=2000, channels=1000).values
    ours, found = timed(partial(evolving_factors, values, _CURVES), repeats=2)
    rows = np.linspace(0, len(values), 2 * _SAMPLED_WINDOWS + 1).astype(int)[1::2]
    sampled, exact = timed(
        lambda: np.array([window_by_svd(values[: row + 1], _CURVES) for row in rows]), repeats=1
    )
    errors, is_signal = np.abs(found.forward[rows] / exact - 1), exact > 3 * exact[:, -1:]
    details = (
        f"an SVD per window would take about {sampled * 2 * len(values) / len(rows):.0f} s; signal "
        f"within {errors[is_signal].max():.2%}, noise within {errors[~is_signal].max():.0%}"
    )
    return Row("EFA, 2000 x 1000", f"{ours:.2f} s", f"<= {_SECONDS} s", ours <= _SECONDS, details)
