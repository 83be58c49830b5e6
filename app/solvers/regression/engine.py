"""Many weighted PLS1 models at once, in the space of the samples.

A model is a row of weights: a mask for a fold, counts for a bootstrap. Each is centred on its own
weighted mean. Samples of weight zero never influence it, and are predicted along the way.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.kernels import Kernel
from app.solvers.types import EPSILON, Array, Indices, Mask

ROUNDING = 16 * EPSILON
"""A product that is this small beside its factors holds nothing but rounding error."""


@dataclass(frozen=True)
class WeightedFits:
    """Components past a model's own count are zero throughout."""

    means: Array
    """(models,): the weighted mean of the response."""
    scores: Array
    """(models, components, samples), orthonormal under the model's weights."""
    response_loadings: Array
    """(models, components)"""
    residuals: Array
    """(models, samples): what all of a model's components leave of the response."""
    counts: Indices
    """(models,): the components found before the rank or the response was used up."""
    directions: Array
    """(models, components, the kernel's width): the PLS weights, if they were kept."""
    triangle: Array
    """(models, components, components): column a holds the scores that direction a gives."""

    def predictions(self, models: Indices, samples: Indices) -> Array:
        """(..., components): each model's estimate of its sample with 1, 2, ... components."""
        steps = self.scores[models, :, samples] * self.response_loadings[models]
        return self.means[models, None] + steps.cumsum(axis=-1)

    def rotations(self) -> Array:
        """(models, components, width): the directions that give one score each."""
        return np.linalg.inv(self.triangle).mT @ self.directions

    def coefficients(self) -> Array:
        """(models, width): the direction that gives the estimate."""
        amounts = np.linalg.solve(self.triangle, self.response_loadings[:, :, None])
        return combine(amounts[:, :, 0], self.directions)


def fit_weighted(
    kernel: Kernel,
    response: Array,
    weights: Array,
    *,
    components: int,
    keep_directions: bool = False,
) -> WeightedFits:
    """`response` is (samples,). `weights` is (models, samples), non-negative and of any sum."""
    models, samples = weights.shape
    weights = weights / weights.sum(axis=1, keepdims=True)
    means = weights @ response
    residuals = response - means[:, None]
    # Dividing by the variance keeps every square far from overflow, whatever the units.
    variance = np.vecdot(weights, kernel.diagonal)
    dual_weights = weights * reciprocal(variance, variance > 0)[:, None]
    explained = ROUNDING**2 * (weights @ response**2)

    # Score 0 is constant: removing it from the others is what centres each model.
    scores = np.zeros((components + 1, models, samples)).swapaxes(0, 1)
    scores[:, 0] = 1
    directions = np.zeros((components * keep_directions, models, kernel.width)).swapaxes(0, 1)
    triangle = np.zeros((models, components + 1, components))
    loadings, scales = np.zeros((2, components, models))
    alive = np.ones(models, dtype=bool)
    for found in range(components):
        dual = dual_weights * residuals
        direction = kernel.direction(dual)
        score, earlier = kernel.score(direction), scores[:, : found + 1]
        triangle[:, : found + 1, found] = overlap = overlaps(earlier, weights * score)
        score -= combine(overlap, earlier)
        square = np.vecdot(weights * score, score)
        unexplained = variance * np.vecdot(dual, residuals)
        alive &= (unexplained > explained) & (square > ROUNDING**2 * unexplained)
        if not np.count_nonzero(alive):
            break
        scale = np.divide(1, np.sqrt(square), out=scales[found], where=alive)
        score = np.multiply(score, scale[:, None], out=scores[:, found + 1])
        loadings[found] = loading = variance * np.vecdot(dual, score)
        residuals -= loading[:, None] * score
        if keep_directions:
            directions[:, found] = direction
    is_found, each = scales.T > 0, np.arange(components)
    triangle[:, each + 1, each] = 1 / np.where(is_found, scales.T, 1)
    return WeightedFits(
        means=means,
        scores=scores[:, 1:],
        response_loadings=loadings.T,
        residuals=residuals,
        counts=is_found.sum(axis=1),
        directions=directions,
        triangle=triangle[:, 1:],
    )


def overlaps(bases: Array, vectors: Array) -> Array:
    """(models, k, n) and (models, n) to each vector's products with its basis, (models, k)."""
    return (bases @ vectors[:, :, None])[:, :, 0]


def combine(amounts: Array, bases: Array) -> Array:
    """(models, k) and (models, k, n) to each basis's linear combination, (models, n)."""
    return (amounts[:, None] @ bases)[:, 0]


def reciprocal(values: Array, where: Mask) -> Array:
    """1 / values, and zero outside `where`."""
    return np.divide(1.0, values, out=np.zeros_like(values), where=where)
