"""PARAFAC: the least-squares multilinear model, with missing cells and constraints.

Every start is first fitted to a compressed core, and only those that end somewhere new
are finished on the whole array.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from app.solvers.columns import upright
from app.solvers.multiway.diagnostics import DEGENERATE, degeneracy, matching
from app.solvers.multiway.gauss_newton import Descent, descend, negligible
from app.solvers.multiway.objective import Constraints, Point
from app.solvers.multiway.observations import Observations, observe, reported_squares
from app.solvers.multiway.shapes import Shape
from app.solvers.multiway.starts import compressed, fit_core, raw_starts
from app.solvers.multiway.trilinear import Factors, Profiles, TrilinearFit, largest_first
from app.solvers.types import Array, Progress, no_progress, part_of

_SAME_PROFILES = 0.99
_SAME_LOSS = 1e-3
_SMALL = 50_000  # cells; a step on so few costs little more than one on the core


def parafac(values: Array, components: int, **options: Any) -> TrilinearFit:
    """Fits (samples, *ways), in which NaN is missing. See `fit_observations`."""
    return fit_observations(observe(values), components, **options)


def fit_observations(
    data: Observations,
    components: int,
    *,
    nonnegative: bool = False,
    shapes: Mapping[int, Shape] | None = None,
    starts: int = 4,
    seed: int = 0,
    tolerance: float = 1e-6,
    max_iterations: int = 300,
    guide: Factors | None = None,
    progress: Progress = no_progress,
) -> TrilinearFit:
    """The best fit over the starts. Components come largest first.

    A `guide` is an earlier fit to these samples, which fills their missing cells for the starts.
    """
    constraints = Constraints(nonnegative, nonnegative, shapes=shapes or {})
    core = compressed(data, components, guide)
    raw = raw_starts(core, components, seed=seed)
    on_core = not (data.complete and not constraints.bind and data.unfolded.size < _SMALL)
    ends: list[Descent] = []
    finished: list[tuple[Profiles, Descent]] = []
    profiles: Profiles
    for index, start in enumerate(islice(raw, starts)):
        if index == 1 and not data.complete:
            core = compressed(data, components, ends[0].point.factors)
        if index == 2 and not data.complete and _may_be_misled(ends):
            rng = np.random.default_rng(seed)
            profiles, spent = [rng.random((size, components)) for size in data.weights.shape], 0
        else:
            profiles, spent = fit_core(core, start) if on_core or index else (core.expand(start), 0)
        if (end := next((e for known, e in finished if _is_same(profiles, known)), None)) is None:
            end = descend(
                feasible_point(data, constraints, profiles),
                tolerance=tolerance,
                max_iterations=max_iterations,
                progress=part_of(progress, index, starts),
            )
            end = replace(end, iterations=end.iterations + spent)
            finished += [(profiles, end), (end.point.profiles, end)]
        ends.append(end)
    best = min(ends, key=lambda end: end.point.loss)
    point = best.point
    factors = largest_first(point.factors)
    penalty = sum(shape.cost(point.profiles[way]) for way, shape in constraints.shapes.items())
    limit = point.loss + negligible(point, _SAME_LOSS)
    return TrilinearFit(
        factors,
        residual_sum_of_squares=reported_squares(data, factors, point.loss - penalty),
        iterations=best.iterations,
        converged=best.converged,
        starts=starts,
        agreeing_starts=sum(end.point.loss <= limit for end in ends),
    )


def feasible_point(data: Observations, constraints: Constraints, profiles: Profiles) -> Point:
    """A start at the given profiles. A sweep mends what bounds or missing cells change."""
    if constraints.on_profiles:
        profiles = constraints.clipped([each * upright(each) for each in profiles])
    point = Point(data, constraints, profiles)
    return point if data.complete and not constraints.bind else point.swept()


def _may_be_misled(ends: list[Descent]) -> bool:
    """Starts on a core share the filling of its missing cells, and so can share its mistake. One
    does without a core, where that is cheap or the fits so far look wrong."""
    best = min(ends, key=lambda end: end.point.loss).point
    return best.data.unfolded.size < _SMALL or degeneracy(best.factors) < DEGENERATE


def _is_same(profiles: Profiles, other: Profiles) -> bool:
    return bool(matching(profiles, other)[1].prod(axis=0).min() > _SAME_PROFILES)
