"""Whether an analyte's profiles differ from the interferents' by more than their own noise.

An analyte must stand clear of the interferents along two ways, or any share of their signal could
be its own. A fit never shows that exactly, as noise always parts two profiles a little.
"""

import numpy as np

from app.solvers.least_squares import restricted_inverse, solve_rows
from app.solvers.multiway.objective import Point
from app.solvers.multiway.trilinear import weighted_grams
from app.solvers.types import Array

_MARGIN = 3.0  # a fit is free to put the difference where the noise is largest


def chance_share(point: Point, components: Array, interferents: int, selectivity: Array) -> Array:
    """(samples, components asked for): the share of an analyte's separation that noise of unit
    variance could give. The interferents are the last components."""
    shares = []
    for way in range(len(point.profiles)):
        apart, share = _separation(point, way, components, slice(-interferents, None))
        # Other samples or other ways may part them better than this way does.
        shares.append(share * np.minimum(apart / selectivity**2, 1))
    return _MARGIN * np.sort(shares, axis=0)[1]


def _separation(point: Point, way: int, components: Array, theirs: slice) -> tuple[Array, Array]:
    """Each analyte's squared distance from the span of the interferents' profiles, and the
    variance of that difference over its square."""
    profiles, grams = point.profiles[way], weighted_grams(point.data.weights, point.profiles, way)
    seen = grams.diagonal(0, 1, 2).mean(axis=1, keepdims=True)
    gram = profiles.T @ (seen * profiles)
    mixtures = np.eye(len(gram))[components]
    mixtures[:, theirs] = -solve_rows(gram[theirs, theirs], gram[components, theirs])
    squares = (profiles @ mixtures.T) ** 2
    variances = np.vecdot(mixtures @ restricted_inverse(grams * point.score_gram, None), mixtures)
    evidence = (squares / np.abs(variances)).mean(axis=0)
    return (seen * squares).sum(axis=0), 1 / (evidence + 1e-100)
