"""What held-out standards say about a model: its limits, and the error of a new estimate."""

from dataclasses import astuple, dataclass

import numpy as np

from app.solvers.regression.distances import Distances, measure
from app.solvers.regression.folds import count_of
from app.solvers.regression.kernels import Constraint, unconstrained
from app.solvers.regression.latent_model import LatentModel, fit_models
from app.solvers.regression.subspace import Subspace, principal_subspace
from app.solvers.statistics.control_limits import Limits, control_limits
from app.solvers.types import EPSILON, Array, Indices, Mask

_MOST_FOLDS = 20  # more would cost a model each, and hardly move the limits
# Later samples drift in ways that validation cannot see, so the limits leave some room.
DRIFT_ROOM = 1.5
_Q_ROOM = 4
_RESOLUTION = float(np.sqrt(EPSILON))  # of a solver that works on squares

# The share of a foreign band taken to lie along the regression vector. Less left simulated
# intervals too narrow.
_LEAKAGE = 0.1


@dataclass(frozen=True)
class ErrorModel:
    standard_scores: Array
    """(standards, components)"""
    subspace: Subspace
    t_squared: Limits
    q_residual: Limits
    novelty: Limits
    neighbour: Limits
    base_error: float
    """The standard error of a sample with no leverage and an ordinary residual."""

    leakage: float
    """The variance that a unit of unexpected novelty adds to an estimate."""

    def fits_poorly(self, found: Distances) -> Mask:
        return (found.q_residual > self.q_residual.warning) | (found.novelty > self.novelty.warning)

    def is_ordinary(self, found: Distances) -> bool:
        """Whether every sample is within every limit."""
        limits = [getattr(self, name).warning for name in vars(found)]
        return bool((limits >= np.array(list(vars(found).values())).T).all())

    def does_not_fit(self, found: Distances) -> Mask:
        """A high Q without novelty is only more of what the standards hold, and gets more room."""
        q_limit = self.q_residual.rejection
        room = np.where(found.novelty > self.novelty.warning, 1, self.q_residual.room(_Q_ROOM))
        return (found.q_residual > room * q_limit) | (found.novelty > self.novelty.rejection)

    def standard_error(self, found: Distances, t_squared: Array) -> Array:
        """Of spectra like these at other scores: `t_squared` is (..., samples)."""
        leverage = (1 + t_squared) / len(self.standard_scores)
        # What the model cannot describe leaks into the estimate in proportion to its size.
        misfit = np.maximum(found.q_residual / self.q_residual.warning, 1)
        foreign = np.maximum(found.novelty - self.novelty.typical, 0) * self.fits_poorly(found)
        return np.sqrt(self.base_error**2 * (1 + leverage) * misfit + self.leakage * foreign)


def fit_error_model(
    model: LatentModel,
    spectra: Array,
    response: Array,
    folds: Indices,
    *,
    error: float,
    constraint: Constraint = unconstrained,
) -> ErrorModel:
    """`error` is the root mean square error of the cross-validation over `folds`."""
    standards = len(response)
    held_out = _hold_out(spectra, response, folds % _MOST_FOLDS, model.components, constraint)
    rounding = EPSILON * float(np.vdot(model.loadings, model.loadings))
    mean_leverage = (model.components + 1) / standards
    coefficients = model.response_loadings @ model.rotations
    t_squared = control_limits(held_out.t_squared, floor=_RESOLUTION)
    novelty = control_limits(held_out.novelty, floor=rounding)
    return ErrorModel(
        standard_scores=model.scores(spectra),
        subspace=principal_subspace(spectra, np.arange(standards)),
        t_squared=t_squared.relaxed(DRIFT_ROOM),
        q_residual=control_limits(held_out.q_residual, floor=rounding),
        novelty=novelty.relaxed(DRIFT_ROOM),
        neighbour=control_limits(held_out.neighbour, floor=_RESOLUTION),
        base_error=float(max(error / np.sqrt(1 + mean_leverage), _RESOLUTION * response.std())),
        leakage=_LEAKAGE * float(coefficients @ coefficients),
    )


def _hold_out(
    spectra: Array, response: Array, folds: Indices, components: int, constraint: Constraint
) -> Distances:
    """Each standard's distances from a model fitted without its fold."""
    left_out = folds == np.arange(count_of(folds))[:, None]
    models = fit_models(spectra, response, ~left_out, components=components, constraint=constraint)
    by_fold = []
    for model, rows in zip(models, left_out, strict=True):
        subspace = principal_subspace(spectra, np.flatnonzero(~rows))
        _, found = measure(spectra[rows], model, subspace, model.scores(spectra)[~rows])
        by_fold.append(astuple(found))
    return Distances(*np.concatenate(by_fold, axis=1))
