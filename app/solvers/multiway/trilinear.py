"""The trilinear model, values[k, i, j] = sum over n of scores[k, n] first[i, n] second[j, n], and
its like with more ways. For EEMs `first` is excitation and `second` is emission."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from app.solvers.columns import lengths, outer_rows, upright
from app.solvers.types import Array

Profiles = Sequence[Array]
"""(points, components) for each way of a sample. There are two or more."""


@dataclass(frozen=True)
class Factors:
    scores: Array
    """(samples, components)"""
    profiles: Profiles

    @property
    def components(self) -> int:
        return self.scores.shape[1]

    def patterns(self) -> Array:
        """Each component's spectrum at unit score, unfolded: (components, cells)."""
        return patterns(*self.profiles)

    def unfolded(self) -> tuple[Array, Array]:
        return self.scores, self.patterns()

    def reconstruct(self) -> Array:
        return (self.scores @ self.patterns()).reshape(-1, *map(len, self.profiles))

    def take(self, components: Array) -> "Factors":
        return Factors(self.scores[:, components], columns(self.profiles, components))


@dataclass(frozen=True)
class TrilinearFit:
    factors: Factors
    residual_sum_of_squares: float
    """Over observed cells."""
    iterations: int
    converged: bool
    starts: int = 1
    agreeing_starts: int = 1
    """How many starts reached this fit."""


def patterns(first: Array, *others: Array) -> Array:
    """The transposed Khatri-Rao product, (components, cells)."""
    product = first.T
    for way in others:
        product = np.einsum("ni,jn->nij", product, way, order="C").reshape(len(product), -1)
    return product


def columns(profiles: Profiles, components: Array | slice) -> Profiles:
    return [way[:, components] for way in profiles]


def other_grams(grams: Sequence[Array], way: int) -> Array:
    """From each way's Gram matrix, that of the patterns which the ways but one make."""
    return reduce(np.multiply, [*grams[:way], *grams[way + 1 :]])


def weighted_grams(weights: Array, profiles: Profiles, *kept: int) -> Array:
    """The same with a weight for each cell, and so one for each point of the `kept` ways:
    (*points, n, n), or (*points, 1, 1) where no way is left."""
    others = [way for way in range(len(profiles)) if way not in kept]
    weights = weights.transpose(*kept, *others)
    if not others:
        return weights[..., None, None]
    rest = patterns(*(profiles[way] for way in others))
    grams = weights.reshape(-1, rest.shape[1]) @ outer_rows(rest.T)
    return grams.reshape(*weights.shape[: len(kept)], len(rest), len(rest))


def along(landscapes: Array, profiles: Profiles, way: int) -> Array:
    """One landscape for each component, summed with its profiles of the other ways: (points, n)."""
    count = len(landscapes)
    for later in profiles[:way:-1]:
        landscapes = landscapes.reshape(count, -1, len(later)) @ later.T[:, :, None]
    for earlier in profiles[:way]:
        landscapes = earlier.T[:, None] @ landscapes.reshape(count, len(earlier), -1)
    return landscapes.reshape(count, -1).T


def rank_one(landscape: Array) -> Profiles:
    """The profiles of the strongest pattern in an array, split off one way after another."""
    profiles, rest = [], landscape
    for size in landscape.shape[:-1]:
        left, _, right = np.linalg.svd(rest.reshape(size, -1), full_matrices=False)
        profiles.append(left[:, :1])
        rest = right[:1]
    return [*profiles, rest.T]


def standardised(factors: Factors) -> Factors:
    """The same model with upright profiles of unit length; the scores take size and sign."""
    sizes = [lengths(each) * upright(each) for each in factors.profiles]
    return Factors(
        reduce(np.multiply, sizes, factors.scores),
        [each / size for each, size in zip(factors.profiles, sizes, strict=True)],
    )


def largest_first(factors: Factors) -> Factors:
    factors = standardised(factors)
    return factors.take(np.argsort(-lengths(factors.scores), kind="stable"))
