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
    rotations: Array | None
    """(models, components, the kernel's width): the directions that give the scores."""
    counts: Indices
    """(models,): the components found before the rank or the response was used up."""

    def predictions(self, models: Indices, samples: Indices) -> Array:
        """(pairs, components): each model's estimate of its sample with 1, 2, ... components."""
        steps = self.scores[models, :, samples] * self.response_loadings[models]
        return self.means[models, None] + steps.cumsum(axis=1)


def fit_weighted(
    kernel: Kernel,
    response: Array,
    weights: Array,
    *,
    components: int,
    with_rotations: bool = False,
) -> WeightedFits:
    """`response` is (samples,). `weights` is (models, samples), non-negative and of any sum."""
    models, samples = weights.shape
    weights = weights / weights.sum(axis=1, keepdims=True)
    means = weights @ response
    residuals = response - means[:, None]
    explained = ROUNDING * _length(response, weights)
    variance = weights @ kernel.diagonal
    # Dividing by the variance keeps every square far from overflow, whatever the units.
    dual_weights = weights * reciprocal(variance, variance > 0)[:, None]

    # Score 0 is constant: removing it from the others is what centres each model.
    scores = np.zeros((models, components + 1, samples))
    scores[:, 0] = 1
    rotations = np.zeros((models, components + 1, kernel.width)) if with_rotations else None
    loadings = np.zeros((models, components))
    counts = np.zeros(models, dtype=np.intp)
    for found in range(components):
        direction = kernel.direction(dual_weights * residuals)
        score = kernel.score(direction)
        earlier = scores[:, : found + 1]
        overlap = overlaps(earlier, weights * score)
        score -= combine(overlap, earlier)
        length, unexplained = _length(score, weights), _length(residuals, weights)
        alive = (counts == found) & (unexplained > explained) & (length > ROUNDING * unexplained)
        if not alive.any():
            break
        counts += alive
        scale = reciprocal(length, alive)[:, None]
        score *= scale
        scores[:, found + 1] = score
        if rotations is not None:
            rotations[:, found + 1] = scale * (
                direction - combine(overlap, rotations[:, : found + 1])
            )
        loadings[:, found] = np.vecdot(weights * score, residuals)
        residuals -= loadings[:, found, None] * score
    return WeightedFits(
        means, scores[:, 1:], loadings, None if rotations is None else rotations[:, 1:], counts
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


def _length(vectors: Array, weights: Array) -> Array:
    return np.sqrt(np.vecdot(weights * vectors, vectors))
