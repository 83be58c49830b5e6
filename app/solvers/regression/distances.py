"""How far spectra lie from a model's standards."""

from dataclasses import astuple, dataclass

import numpy as np

from app.solvers.regression.blocks import row_blocks
from app.solvers.regression.latent_model import LatentModel
from app.solvers.regression.subspace import Subspace
from app.solvers.types import Array

_PAIRS_AT_ONCE = 2**17


@dataclass(frozen=True)
class Distances:
    """One entry per sample."""

    t_squared: Array
    """Hotelling's T²: the squared Mahalanobis distance from the centre, within the model."""
    q_residual: Array
    """The sum of squares that the model leaves of the spectrum."""
    novelty: Array
    """The sum of squares that no variation among the standards accounts for."""
    neighbour: Array
    """The Mahalanobis distance to the nearest standard."""


def measure(
    spectra: Array, model: LatentModel, subspace: Subspace, standard_scores: Array
) -> tuple[Array, Distances]:
    """The spectra's scores, and their distances."""
    if len(blocks := row_blocks(*spectra.shape)) > 1:
        parts = [measure(spectra[rows], model, subspace, standard_scores) for rows in blocks]
        joined = np.hstack([astuple(found) for _, found in parts])
        return np.vstack([scores for scores, _ in parts]), Distances(*joined)
    scores, residuals = model.project(spectra)
    remainders = subspace.remainders(spectra)
    return scores, Distances(
        t_squared=np.vecdot(scores, scores),
        q_residual=np.vecdot(residuals, residuals),
        novelty=np.vecdot(remainders, remainders),
        neighbour=_nearest(scores, standard_scores),
    )


def _nearest(scores: Array, standard_scores: Array) -> Array:
    half_norms = np.vecdot(standard_scores, standard_scores) / 2
    nearest = np.empty(len(scores), dtype=np.intp)
    step = max(1, _PAIRS_AT_ONCE // len(standard_scores))
    for start in range(0, len(scores), step):
        closeness = scores[start : start + step] @ standard_scores.T
        closeness -= half_norms
        nearest[start : start + step] = closeness.argmax(axis=1)
    gaps = scores - standard_scores[nearest]
    return np.sqrt(np.vecdot(gaps, gaps))
