"""How far spectra lie from a model's standards."""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array

_PAIRS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Distances:
    """One entry per sample."""

    t_squared: Array
    """Hotelling's T²: the squared Mahalanobis distance from the centre, within the model."""
    q_residual: Array
    """The sum of squares that the model leaves of the spectrum."""
    neighbour: Array
    """The Mahalanobis distance to the nearest standard."""


def distances(scores: Array, residuals: Array, standard_scores: Array) -> Distances:
    """The scores must have unit variance over the standards."""
    t_squared = np.vecdot(scores, scores)
    half_norms = np.vecdot(standard_scores, standard_scores) / 2
    nearest = np.empty(len(scores), dtype=np.intp)
    step = max(1, _PAIRS_AT_ONCE // len(standard_scores))
    for start in range(0, len(scores), step):
        closeness = scores[start : start + step] @ standard_scores.T
        closeness -= half_norms
        nearest[start : start + step] = closeness.argmax(axis=1)
    gaps = scores - standard_scores[nearest]
    return Distances(t_squared, np.vecdot(residuals, residuals), np.sqrt(np.vecdot(gaps, gaps)))
