"""PARAFAC on four ways and Tucker beside TensorLy, and the honesty of calibrations on arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from tensorly import tucker_to_tensor
from tensorly.decomposition import parafac as tensorly_parafac
from tensorly.decomposition import tucker as tensorly_tucker

from app.solvers.multiway.observations import observe
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.tucker import tucker
from benchmarks.harness import Row, speed_up, timed
from benchmarks.masked_parafac import SAME_RESIDUAL, Chase
from benchmarks.parafac import tensorly_time
from benchmarks.service import serving
from tests.support.arrays import AXES, LAYOUTS, array_assay, lone_figures
from tests.support.assays import humic_like

_TIMED_SEEDS = range(7000, 7005)
_SEEDS = range(7000, 7060)
_TUCKER_ITERATIONS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 80)


def run() -> Iterator[Row]:
    yield from _four_ways()
    yield from _tucker()
    with serving() as server:
        for layout, names in LAYOUTS.items():
            found = lone_figures(server.client, names, _SEEDS)
            details = (
                f"{found['results']} results, {found['rejected']:.1%} rejected; median error "
                f"{found['median_error']:.4f} and standard error "
                f"{found['median_standard_error']:.4f}; {found['blanks_detected']:.1%} of blanks "
                "detected"
            )
            workload, coverage = f"Coverage for lone unknowns: {layout}", found["coverage"]
            yield Row(workload, f"{coverage:.1%}", "90-98 %", 0.9 <= coverage <= 0.98, details)


def _four_ways() -> Iterator[Row]:
    scatter = np.abs(AXES["emission"][1] - AXES["excitation"][1][:, None]) < 20
    complete, masked = [], []
    for seed in _TIMED_SEEDS:
        assay = array_assay(seed, LAYOUTS["EEMs over time"], analytes=4, interferents=0)
        values = assay.measure(assay.unknowns(20))
        ours, fit = timed(partial(parafac, values, 4, starts=1))
        complete.append((ours, tensorly_time(values, 4, fit.residual_sum_of_squares)[0]))
        values[..., scatter] = np.nan
        ours, fit = timed(partial(parafac, values, 4, starts=1))
        chase = Chase(values, fit.residual_sum_of_squares)
        options = {"linesearch": True, "tol": 1e-15, "random_state": 0, "callback": chase.is_over}
        tensorly_parafac(chase.filled, 4, 2000, mask=chase.mask, **options)
        masked.append((ours, chase.spent))
    for name, times in (("complete", complete), ("scatter masked", masked)):
        ours, peer = np.median(times, axis=0)
        details = f"medians of {len(times)} draws, one start, against line search"
        workload = f"PARAFAC, 20 x 12 x 13 x 26, 4 components, {name}"
        yield speed_up(workload, ours=ours, peer=peer, target=10, details=details)


def _tucker() -> Iterator[Row]:
    masked, sizes = humic_like(77, 200)[0], (6, 6, 6)
    hidden = np.isnan(masked[0])
    fit = tucker(observe(masked), sizes)
    noise = np.random.default_rng(0).normal(scale=0.01, size=masked.shape)
    complete = np.where(hidden, fit.model.reconstruct() + noise, masked)
    for name, values in (("complete", complete), ("scatter masked", masked)):
        ours, fit = timed(lambda values=values: tucker(observe(values), sizes), repeats=3)
        mask = None if values is complete else ~np.isnan(values)
        for iterations in _TUCKER_ITERATIONS:
            # Its randomised SVD is the quickest of the three that it offers.
            peer = partial(tensorly_tucker, np.nan_to_num(values), sizes, mask=mask, tol=0)
            options = {"n_iter_max": iterations, "svd": "randomized_svd", "random_state": 0}
            theirs, model = timed(partial(peer, **options), repeats=1 + 2 * (mask is None))
            squares = np.nansum((values - tucker_to_tensor(model)) ** 2)
            if (excess := squares / fit.residual_sum_of_squares - 1) <= SAME_RESIDUAL:
                break
        details = f"TensorLy took {iterations} iteration(s), and ended {excess:.2%} above us"
        workload = f"Tucker3, 200 x 43 x 151, core 6 x 6 x 6, {name}"
        yield speed_up(workload, ours=ours, peer=theirs, target=10, details=details)
