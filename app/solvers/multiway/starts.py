"""Starting profiles: direct, then random, each fitted to a small compressed core first."""

from collections.abc import Iterator

import numpy as np

from app.solvers.multiway.compression import POWER_STEPS, Compressed, compress, pseudo_samples
from app.solvers.multiway.eigenproblem import direct_profiles
from app.solvers.multiway.gauss_newton import descend
from app.solvers.multiway.missing import interpolated_along_best_way
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.observations import Model, Observations, observe
from app.solvers.multiway.trilinear import Profiles
from app.solvers.types import Array

SPARE_DIMENSIONS = 2
_CORE_TOLERANCE = 1e-3
_CORE_ITERATIONS = 40


def compressed(
    data: Observations, components: int, guide: Model | None = None, power_steps: int = POWER_STEPS
) -> Compressed:
    """A core that suits up to so many components.

    Missing cells are filled, for starts only: from a `guide` fitted to these samples, or else by
    straight lines.
    """
    size = components + SPARE_DIMENSIONS
    values, mixing = pseudo_samples(without_holes(data, guide), size, power_steps)
    if guide is not None and not data.complete:
        scores, basis = guide.unfolded()
        values = np.where(data.seen, values, (mixing.T @ scores @ basis).reshape(values.shape))
    elif not data.complete:
        values = interpolated_along_best_way(np.where(data.seen, values, np.nan))
    return compress(values, size)


def without_holes(data: Observations, guide: Model | None) -> Array:
    """(samples, *ways), with the cells that single samples lack filled in the same way."""
    values = data.unfolded
    if data.holes is not None:
        values, starts = values.copy(), data.holes.indptr
        factors = guide.unfolded() if guide else None
        for row in np.flatnonzero(np.diff(starts)):
            if factors is None:
                filled = interpolated_along_best_way(data.values(slice(row, row + 1))).ravel()
            else:
                filled = factors[0][row] @ factors[1]
            lacking = data.holes.indices[starts[row] : starts[row + 1]]
            values[row, lacking] = filled[lacking]
    return values.reshape(-1, *data.weights.shape)


def room_in(ways: tuple[int, ...]) -> int:
    """The most components that have a direct solution: two ways must have so many points."""
    return sorted(ways)[-2]


def raw_starts(core: Compressed, components: int, *, seed: int = 0) -> Iterator[Profiles]:
    """Profiles in the core's space, without end: the direct ones where they exist, then random."""
    sizes = core.core.shape[1:]
    if room_in(sizes) >= components:
        yield direct_profiles(core.core, components)
    rng = np.random.default_rng(seed)
    while True:
        yield [rng.normal(size=(size, components)) for size in sizes]


def fit_core(core: Compressed, start: Profiles) -> tuple[Profiles, int]:
    """The full-size profiles of the nearest fit to the core, and the iterations it took."""
    point = Point(observe(core.core), UNCONSTRAINED, start).swept()
    fit = descend(point, tolerance=_CORE_TOLERANCE, max_iterations=_CORE_ITERATIONS)
    return core.expand(fit.point.profiles), fit.iterations


def quick_profiles(data: Observations, components: int) -> Profiles:
    core = compressed(data, components)
    return fit_core(core, next(raw_starts(core, components)))[0]
