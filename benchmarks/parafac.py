"""PARAFAC beside TensorLy, which is run until it reaches our residual."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from tensorly.decomposition import parafac as tensorly_parafac

from app.solvers.multiway.parafac import parafac
from app.solvers.simulation import swanrf_paper
from benchmarks.harness import Row, speed_up, timed
from benchmarks.service import serving, timed_post
from tests.support.assays import worst_congruence
from tests.support.payloads import calibrate, eems

SAME_RESIDUAL = 1e-4  # relative; about one noise variance in the paper's simulation
_FIRST_SEED = 10_000
_TIMED_DRAWS = 25
_DRAWS = 1000


def run() -> Iterator[Row]:
    for collinear, name, target, failures in (
        (False, "plain", 20, 0.1),
        (True, "collinear", 50, 1),
    ):
        yield _speed(collinear, name, target)
        yield _failures(collinear, name, failures)
    yield _lone_unknown()


def tensorly_time(values: np.ndarray, components: int, residual: float) -> tuple[float, bool]:
    """The time of just as many iterations as reach a residual, and whether 2000 did."""
    peer = partial(tensorly_parafac, values, components, linesearch=True, tol=1e-14, random_state=0)
    errors = np.array(peer(n_iter_max=2000, return_errors=True)[1])
    reached = errors**2 * np.vdot(values, values) <= residual * (1 + SAME_RESIDUAL)
    needed = int(reached.argmax()) + 1 if reached.any() else len(errors)
    return timed(partial(peer, n_iter_max=needed), repeats=2)[0], bool(reached.any())


def _lone_unknown() -> Row:
    times = []
    with serving() as server:
        for seed in range(_FIRST_SEED, _FIRST_SEED + _TIMED_DRAWS):
            drawn = swanrf_paper(seed)
            grid, values = (drawn.excitation_nm, drawn.emission_nm), drawn.values[:8]
            standards = eems(*grid, values[:7], drawn.concentrations[:7, :3], "abc")
            path = f"/v1/calibrations/{calibrate(server.client, standards)['id']}/predictions"
            ours = min(
                timed_post(server, path, {"spectra": eems(*grid, values[7:])})[0] for _ in range(10)
            )
            residual = parafac(values, 4).residual_sum_of_squares
            times.append((ours, tensorly_time(values, 4, residual)[0]))
    ours, theirs = np.median(times, axis=0)
    details = f"medians of {_TIMED_DRAWS} draws; TensorLy is told the count and gives no interval"
    workload = "One unknown over HTTP, all automatic, against one bare fit"
    return speed_up(workload, ours=ours, peer=theirs, target=1, details=details)


def _speed(collinear: bool, name: str, target: float) -> Row:
    times, unfinished = [], 0
    for seed in range(_FIRST_SEED, _FIRST_SEED + _TIMED_DRAWS):
        values = swanrf_paper(seed, collinear).values
        ours, fit = timed(partial(parafac, values, 4, starts=1))
        theirs, reached = tensorly_time(values, 4, fit.residual_sum_of_squares)
        unfinished += not reached
        times.append((ours, theirs))
    ours, theirs = np.median(times, axis=0)
    details = f"medians of {_TIMED_DRAWS} draws; TensorLy fell short in {unfinished}"
    workload = f"PARAFAC, one start, the paper's simulation, {name}"
    return speed_up(workload, ours=ours, peer=theirs, target=target, details=details)


def _failures(collinear: bool, name: str, target: float) -> Row:
    failed = {1: 0, 4: 0}
    for seed in range(_FIRST_SEED, _FIRST_SEED + _DRAWS):
        drawn = swanrf_paper(seed, collinear)
        for starts in failed:
            found = parafac(drawn.values, 4, starts=starts).factors
            worst = worst_congruence(*found.profiles, drawn.excitation, drawn.emission)
            failed[starts] += bool(worst < 0.98)
    percent = 100 * max(failed.values()) / _DRAWS
    details = f"congruence below 0.98: {failed[1]} with one start, {failed[4]} with four"
    workload = f"Failed resolutions in {_DRAWS} draws, {name}"
    return Row(workload, f"{percent:.1f} %", f"<= {target} %", percent <= target, details)
