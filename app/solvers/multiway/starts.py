"""Starting profiles: direct, then random, each fitted to a small compressed core first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from app.solvers.multiway.compression import Compressed, compress, pseudo_samples
from app.solvers.multiway.eigenproblem import direct_profiles
from app.solvers.multiway.gauss_newton import descend
from app.solvers.multiway.missing import interpolated
from app.solvers.multiway.objective import UNCONSTRAINED, Observations, Point, observe
from app.solvers.multiway.trilinear import Factors, Profiles

SPARE_DIMENSIONS = 2
_CORE_TOLERANCE = 1e-3
_CORE_ITERATIONS = 40


def compressed(data: Observations, components: int, guide: Factors | None = None) -> Compressed:
    """A core that suits up to so many components.

    Missing cells are filled, for starts only: from a `guide` fitted to these samples, or else by
    straight lines.
    """
    size, shape = components + SPARE_DIMENSIONS, data.weights.shape
    values = data.unfolded.reshape(-1, *shape)
    if data.holes is not None:
        values = values.copy()
        for row in np.flatnonzero(np.diff(data.holes.indptr)):
            lacking = data.holes[[row]].toarray().reshape(shape) > 0
            if guide is None:
                filled = interpolated(np.where(lacking | ~data.seen, np.nan, values[row]))
            else:
                filled = guide.first * guide.scores[row] @ guide.second.T
            values[row, lacking] = filled[lacking]
    values, mixing = pseudo_samples(values, size)
    if guide is not None:
        values = np.where(
            data.seen, values, replace(guide, scores=mixing.T @ guide.scores).reconstruct()
        )
    elif not data.complete:
        values = interpolated(np.where(data.seen, values, np.nan))
    return compress(values, size)


def raw_starts(core: Compressed, components: int, *, seed: int = 0) -> Iterator[Profiles]:
    """Profiles in the core's space, without end: the direct ones where they exist, then random."""
    sizes = core.core.shape[1:]
    if min(sizes) >= components:
        yield direct_profiles(core.core, components)
    rng = np.random.default_rng(seed)
    while True:
        yield rng.normal(size=(sizes[0], components)), rng.normal(size=(sizes[1], components))


def fit_core(core: Compressed, start: Profiles) -> tuple[Profiles, int]:
    """The full-size profiles of the nearest fit to the core, and the iterations it took."""
    point = Point(observe(core.core), UNCONSTRAINED, *start).swept()
    fit = descend(point, tolerance=_CORE_TOLERANCE, max_iterations=_CORE_ITERATIONS)
    return core.expand(fit.point.first, fit.point.second), fit.iterations


def quick_profiles(data: Observations, components: int) -> Profiles:
    core = compressed(data, components)
    return fit_core(core, next(raw_starts(core, components)))[0]
