"""Signs of whether a multilinear fit can be believed."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.optimize import linear_sum_assignment

from app.solvers.columns import congruence, lengths, outer_rows
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.observations import Observations, observe
from app.solvers.multiway.trilinear import Factors, Profiles, patterns, standardised
from app.solvers.types import Array, Indices

DEGENERATE = -0.85
SPLIT_HALF_AGREEMENT = 0.95
FEWEST_TO_SPLIT = 12


def core_consistency(data: Observations, factors: Factors) -> float:
    """Bro and Kiers' measure: 100 when the least-squares Tucker core of the factors is
    superdiagonal. Cells hidden in all samples are left out of that fit."""
    if len(factors.profiles) > 2:
        data, factors = _as_three_ways(data, factors)
    count = factors.components
    factors = standardised(factors)
    sizes = lengths(factors.scores)
    scores, spread = factors.scores / sizes, np.cbrt(sizes / sizes.max())
    first, second = factors.profiles
    point = Point(data, UNCONSTRAINED, factors.profiles)
    point.scores = scores * sizes
    slices = first.T @ (point.contracted() / sizes[:, None, None]) @ second
    gram = outer_rows(first).T @ data.weights @ outer_rows(second)
    gram = gram.reshape((count,) * 4).transpose(0, 2, 1, 3).reshape(count**2, -1)
    core = np.linalg.pinv(scores.T @ scores) @ slices.reshape(count, -1) @ np.linalg.pinv(gram)
    core = core.reshape((count,) * 3) / sizes.max()
    core /= np.maximum(np.einsum("p,q,r->pqr", spread, spread, spread), 1e-30)
    core[np.diag_indices(count, 3)] -= 1
    return float(100 * (1 - np.vdot(core, core) / count))


def _as_three_ways(data: Observations, factors: Factors) -> tuple[Observations, Factors]:
    """All but the two most distinct ways count as further samples. A way with few points, or with
    a profile that components share, would otherwise leave the core undetermined."""
    profiles = factors.profiles
    order = np.argsort([np.linalg.eigvalsh(congruence(way, way))[0] for way in profiles])
    *others, first, second = (profiles[way] for way in order)
    values = data.values().transpose(0, *(order + 1)).reshape(-1, len(first), len(second))
    return observe(values), Factors(patterns(factors.scores, *others).T, (first, second))


def degeneracy(factors: Factors) -> float:
    """The lowest product of two components' congruences. Near -1 they cancel each other."""
    product = np.prod([congruence(way, way) for way in (factors.scores, *factors.profiles)], axis=0)
    return float(product.min())


def leverages(scores: Array) -> Array:
    """How much each sample alone decides the model, from 0 to 1."""
    return np.clip(
        (scores * np.linalg.pinv(scores / lengths(scores)).T / lengths(scores)).sum(1), 0, 1
    )


def matching(found: Profiles, given: Profiles) -> tuple[Indices, Array]:
    """For each given component, its like among those found, and their congruences (ways, given)."""
    alike = np.abs(list(map(congruence, given, found)))
    rows, chosen = linear_sum_assignment(alike.prod(axis=0), maximize=True)
    return chosen, alike[:, rows, chosen]


def split_half(quarters: Indices, fit: Callable[[Indices], Factors]) -> float:
    """The worst congruence between the profiles of two halves, over the three ways to pair the
    samples' `quarters`. `fit` takes the rows of a half."""
    halves = [fit(np.flatnonzero(np.isin(quarters, pair))) for pair in combinations(range(4), 2)]
    return min(
        float(matching(one.profiles, other.profiles)[1].min())
        for one, other in zip(halves[:3], halves[:2:-1], strict=True)
    )
