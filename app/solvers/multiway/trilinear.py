"""The trilinear model: values[k, i, j] = sum over n of scores[k, n] first[i, n] second[j, n].

For EEMs `first` is excitation and `second` is emission.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array

Profiles = tuple[Array, Array]
"""Of the first and the second way."""


@dataclass(frozen=True)
class Factors:
    scores: Array
    """(samples, components)"""
    first: Array
    """(first way, components)"""
    second: Array
    """(second way, components)"""

    @property
    def components(self) -> int:
        return self.scores.shape[1]

    def patterns(self) -> Array:
        """Each component's spectrum at unit score, unfolded: (components, cells)."""
        return patterns(self.first, self.second)

    def reconstruct(self) -> Array:
        return (self.scores @ self.patterns()).reshape(-1, len(self.first), len(self.second))

    def take(self, components: Array) -> "Factors":
        return Factors(
            self.scores[:, components], self.first[:, components], self.second[:, components]
        )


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


def patterns(first: Array, second: Array) -> Array:
    """The transposed Khatri-Rao product, (components, first way x second way)."""
    return (first.T[:, :, None] * second.T[:, None, :]).reshape(first.shape[1], -1)


def outer_rows(matrix: Array) -> Array:
    """Each row's outer product with itself, flattened: (rows, n) gives (rows, n * n)."""
    return (matrix[:, :, None] * matrix[:, None, :]).reshape(len(matrix), -1)


def lengths(matrix: Array) -> Array:
    """The length of each column, kept above zero so that it can divide."""
    return np.sqrt(np.vecdot(matrix.T, matrix.T)) + 1e-300


def unit_columns(matrix: Array) -> Array:
    return matrix / lengths(matrix)


def upright(profiles: Array) -> Array:
    """+1 or -1 for each column: the sign that puts most of its square above zero."""
    return np.where(np.vecdot(profiles.T, np.abs(profiles.T)) < 0, -1.0, 1.0)


def standardised(factors: Factors) -> Factors:
    """The same model with upright profiles of unit length; the scores take size and sign."""
    first, second = (lengths(each) * upright(each) for each in (factors.first, factors.second))
    return Factors(factors.scores * first * second, factors.first / first, factors.second / second)


def largest_first(factors: Factors) -> Factors:
    factors = standardised(factors)
    return factors.take(np.argsort(-lengths(factors.scores), kind="stable"))


def congruence(left: Array, right: Array) -> Array:
    """Tucker's congruence, the cosine, of every column of `left` with every one of `right`."""
    return unit_columns(left).T @ unit_columns(right)
