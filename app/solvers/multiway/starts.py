"""Starting profiles: direct, then random, each fitted to a small compressed core first."""

from collections.abc import Iterator

import numpy as np

from app.solvers.multiway.compression import Compressed, compress, pseudo_samples
from app.solvers.multiway.eigenproblem import direct_profiles
from app.solvers.multiway.gauss_newton import descend
from app.solvers.multiway.missing import interpolated
from app.solvers.multiway.objective import UNCONSTRAINED, Observations, Point, observe
from app.solvers.types import Array

SPARE_DIMENSIONS = 2
_CORE_TOLERANCE = 1e-3
_CORE_ITERATIONS = 40


def compressed(data: Observations, components: int) -> Compressed:
    """A core that suits up to so many components. Missing cells are bridged, for starts only."""
    size = components + SPARE_DIMENSIONS
    values = data.unfolded.reshape(-1, *data.weights.shape)
    if data.holes is not None:
        values = values.copy()
        for row in np.flatnonzero(np.diff(data.holes.indptr)):
            lacking = data.holes[[row]].toarray().reshape(data.weights.shape) > 0
            values[row] = interpolated(np.where(lacking | ~data.seen, np.nan, values[row]))
    values = pseudo_samples(values, size)[0]
    if not data.complete:
        values = interpolated(np.where(data.seen, values, np.nan))
    return compress(values, size)


def raw_starts(
    compression: Compressed, components: int, *, count: int, seed: int
) -> Iterator[tuple[Array, Array]]:
    """Profiles in the core's space."""
    sizes = compression.core.shape[1:]
    direct = min(sizes) >= components
    if direct:
        yield direct_profiles(compression.core, components)
    if count > direct:
        rng = np.random.default_rng(seed)
        for _ in range(count - direct):
            yield rng.normal(size=(sizes[0], components)), rng.normal(size=(sizes[1], components))


def core_fits(
    compression: Compressed, components: int, *, count: int, seed: int
) -> Iterator[tuple[float, Array, Array, int]]:
    """For each start: its loss on the core, its full-size profiles, and the iterations taken."""
    core = observe(compression.core)
    for first, second in raw_starts(compression, components, count=count, seed=seed):
        start = Point(core, UNCONSTRAINED, first, second).swept()
        fit = descend(start, tolerance=_CORE_TOLERANCE, max_iterations=_CORE_ITERATIONS)
        yield fit.point.loss, *compression.expand(fit.point.first, fit.point.second), fit.iterations
