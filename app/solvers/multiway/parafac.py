"""PARAFAC: the least-squares trilinear model, with missing cells and non-negativity.

Every start is first fitted to a compressed core, and only those that end somewhere new and
promising are finished on the whole array.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from app.solvers.multiway.gauss_newton import descend, negligible
from app.solvers.multiway.objective import (
    Constraints,
    Observations,
    Point,
    observe,
    residual_sum_of_squares,
)
from app.solvers.multiway.starts import compressed, core_fits, raw_starts
from app.solvers.multiway.trilinear import TrilinearFit, congruence, largest_first, upright
from app.solvers.types import Array, Progress, no_progress, part_of

_SAME_PROFILES = 0.99
_SAME_LOSS = 1e-3
_SMALL = 50_000  # cells; a step on so few costs little more than one on the core


@dataclass
class _Start:
    first: Array
    second: Array
    iterations: int
    copies: int = 1


def parafac(values: Array, components: int, **options: Any) -> TrilinearFit:
    """Fits (samples, first, second), in which NaN is missing. See `fit_observations`."""
    return fit_observations(observe(values), components, **options)


def fit_observations(
    data: Observations,
    components: int,
    *,
    nonnegative: bool = False,
    starts: int = 4,
    seed: int = 0,
    tolerance: float = 1e-6,
    max_iterations: int = 300,
    progress: Progress = no_progress,
) -> TrilinearFit:
    """The best fit over the starts. Components come largest first."""
    constraints = Constraints(nonnegative_profiles=nonnegative, nonnegative_scores=nonnegative)
    core = compressed(data, components)
    if starts == 1 and data.complete and not nonnegative and data.unfolded.size < _SMALL:
        distinct = [
            _Start(*core.expand(*next(raw_starts(core, components, count=1, seed=seed))), 0)
        ]
    else:
        found = core_fits(core, components, count=starts, seed=seed)
        distinct = _distinct(sorted(found, key=lambda each: each[0]))
    fits = [
        descend(
            feasible_point(data, constraints, start.first, start.second),
            tolerance=tolerance,
            max_iterations=max_iterations,
            progress=part_of(progress, index, len(distinct)),
        )
        for index, start in enumerate(distinct)
    ]
    best = min(range(len(fits)), key=lambda index: fits[index].point.loss)
    point = fits[best].point
    limit = point.loss + negligible(point, _SAME_LOSS)
    factors = largest_first(point.factors)
    # The loss is a difference of large sums, and counts the pull on hidden cells.
    precise = data.complete and point.loss > 1e-6 * data.total
    return TrilinearFit(
        factors,
        residual_sum_of_squares=point.loss if precise else residual_sum_of_squares(data, factors),
        iterations=distinct[best].iterations + fits[best].iterations,
        converged=fits[best].converged,
        starts=starts,
        agreeing_starts=sum(
            start.copies
            for start, fit in zip(distinct, fits, strict=True)
            if fit.point.loss <= limit
        ),
    )


def feasible_point(
    data: Observations, constraints: Constraints, first: Array, second: Array
) -> Point:
    """A start at the given profiles. A sweep mends what bounds or missing cells change."""
    if constraints.nonnegative_profiles:
        first, second = (np.maximum(each * upright(each), 0) for each in (first, second))
    point = Point(data, constraints, first, second)
    return point if data.complete and not constraints.bind else point.swept()


def _distinct(found: Sequence[tuple[float, Array, Array, int]]) -> list[_Start]:
    kept: list[_Start] = []
    for _, first, second, iterations in found:
        for start in kept:
            alike = np.abs(congruence(first, start.first) * congruence(second, start.second))
            if min(alike.max(axis=0).min(), alike.max(axis=1).min()) > _SAME_PROFILES:
                start.copies += 1
                break
        else:
            kept.append(_Start(first, second, iterations))
    return kept
