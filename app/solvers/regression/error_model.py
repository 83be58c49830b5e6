"""What held-out standards say about a model: its limits, and the error of a new estimate."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.distances import Distances, distances
from app.solvers.regression.folds import count_of
from app.solvers.regression.latent_model import LatentModel, fit_models
from app.solvers.statistics.control_limits import Limits, control_limits
from app.solvers.types import EPSILON, Array, Indices

_MOST_FOLDS = 20  # more would cost a model each, and hardly move the limits
_KEPT_RESIDUALS = 48
_RESOLUTION = float(np.sqrt(EPSILON))  # of a solver that works on squares


@dataclass(frozen=True)
class ErrorModel:
    standard_scores: Array
    """(standards, components)"""
    residuals: Array
    """(some standards, channels): what models fitted without them left of their spectra."""
    t_squared: Limits
    q_residual: Limits
    neighbour: Limits
    base_error: float
    """The standard error of a sample with no leverage and an ordinary residual."""

    def standard_error(self, t_squared: Array, q_residual: Array) -> Array:
        standards = len(self.standard_scores)
        return self.base_error * _widening(t_squared, q_residual, standards, self.q_residual)


def fit_error_model(
    model: LatentModel, spectra: Array, response: Array, folds: Indices, *, errors: Array
) -> ErrorModel:
    """`errors` are those of the cross-validation over `folds`, one for each standard."""
    standards = len(response)
    held_out, residuals = _hold_out(spectra, response, folds % _MOST_FOLDS, model.components)
    variance = float(np.vdot(model.loadings, model.loadings))
    q_limits = control_limits(held_out.q_residual, floor=EPSILON * variance)
    widening = _widening(held_out.t_squared, held_out.q_residual, standards, q_limits)
    base_error = np.sqrt(np.mean((errors / widening) ** 2))
    return ErrorModel(
        standard_scores=_scores(model, spectra),
        residuals=residuals,
        t_squared=control_limits(held_out.t_squared, floor=_RESOLUTION),
        q_residual=q_limits,
        neighbour=control_limits(held_out.neighbour, floor=_RESOLUTION),
        base_error=float(max(base_error, _RESOLUTION * response.std())),
    )


def _widening(t_squared: Array, q_residual: Array, standards: int, q_limits: Limits) -> Array:
    leverage = (1 + t_squared) / standards
    # What the model cannot describe leaks into the estimate in proportion to its size.
    misfit = np.maximum(q_residual / q_limits.warning, 1)
    return np.sqrt((1 + leverage) * misfit)


def _scores(model: LatentModel, spectra: Array) -> Array:
    return spectra @ model.rotations.T - model.rotations @ model.centre


def _hold_out(
    spectra: Array, response: Array, folds: Indices, components: int
) -> tuple[Distances, Array]:
    """Each standard's distances from a model fitted without its fold, and some residuals."""
    left_out = folds == np.arange(count_of(folds))[:, None]
    models = fit_models(spectra, response, ~left_out, components=components)
    is_kept = np.zeros(len(response), dtype=bool)
    is_kept[np.linspace(0, len(response) - 1, _KEPT_RESIDUALS).astype(int)] = True
    table, kept = np.empty((3, len(response))), []
    for model, rows in zip(models, left_out, strict=True):
        scores, residuals = model.project(spectra[rows])
        found = distances(scores, residuals, _scores(model, spectra)[~rows])
        table[:, rows] = found.t_squared, found.q_residual, found.neighbour
        kept.append(residuals[is_kept[rows]])
    return Distances(*table), np.concatenate(kept)
