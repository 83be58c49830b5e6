"""One set of rate constants, with its errors, its spectra and whether those are possible."""

from dataclasses import dataclass, replace

import numpy as np

from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.kinetic_model import KineticModel
from app.solvers.resolution.likelihood import NORMAL_95, confidence_limit
from app.solvers.resolution.nonnegative import shared_nonnegative
from app.solvers.types import Array

EQUAL_FIT = 9.0  # in chi-squared
_MOST_SIZES_PROFILED = 3  # enough to show the error of the scale
_NEGATIVE_ERRORS = 5.0
_NEGATIVE_SHARE = 0.01  # of its peak: what errors in the constants do to a spectrum


@dataclass(frozen=True)
class KineticSolution:
    rates: Array
    standard_errors: Array
    """NaN where the data leave a constant open."""
    fit: Bilinear
    """Of the absorbing species, with unconstrained spectra."""
    negativity: float
    """The deepest dip of a spectrum below zero, over what noise allows."""
    at_limits: list[Bilinear]
    """The fit with each parameter at each of its confidence limits."""

    @property
    def is_plausible(self) -> bool:
        return self.negativity <= 1

    @property
    def is_determined(self) -> bool:
        return not np.isnan(self.standard_errors).any()


def solution_at(
    model: KineticModel, values: Array, nonnegative: bool, evaluations: int, fit: Array
) -> KineticSolution:
    limits = [
        [confidence_limit(model, fit, at, side) for side in (-1, 1)]
        for at in range(min(len(fit), model.steps + _MOST_SIZES_PROFILED))
    ]
    rates = np.exp(fit[: model.steps])
    errors = [
        np.max(
            [abs(np.exp(end[at]) - rate) if is_closed else np.nan for end, is_closed in limits[at]]
        )
        for at, rate in enumerate(rates)
    ]
    gain = model.chi_squared(fit) - model.chi_squared(model.refined(fit))
    return KineticSolution(
        rates=rates,
        standard_errors=np.array(errors) / NORMAL_95,
        fit=replace(
            _with_spectra(model, values, fit), iterations=evaluations, converged=gain < EQUAL_FIT
        ),
        negativity=_negativity(model, values, fit) if nonnegative else 0.0,
        at_limits=[_with_spectra(model, values, limit) for both in limits for limit, _ in both],
    )


def _with_spectra(model: KineticModel, values: Array, fit: Array) -> Bilinear:
    amounts = model.concentrations(fit)
    return Bilinear(amounts[:, model.batches.absorbs], (model.unmixer(amounts) @ values).T)


def with_nonnegative_spectra(values: Array, fit: Bilinear) -> Bilinear:
    amounts = fit.concentrations
    spectra = shared_nonnegative(amounts.T @ amounts, values.T @ amounts, fit.spectra)
    return replace(fit, spectra=spectra)


def nonnegative_misfit(model: KineticModel, values: Array, fit: Array) -> float:
    bounded = with_nonnegative_spectra(values, _with_spectra(model, values, fit))
    return float(np.linalg.norm(bounded.residuals(values)))


def _negativity(model: KineticModel, values: Array, fit: Array) -> float:
    amounts, spectra = model.concentrations(fit), _with_spectra(model, values, fit).spectra
    fitted = amounts[:, model.batches.absorbs] @ spectra.T
    by_channel = np.maximum(np.sqrt(np.mean((values - fitted) ** 2, axis=0)), model.noise)
    errors = np.outer(by_channel, np.linalg.norm(model.unmixer(amounts), axis=1))
    # A baseline below zero is in every spectrum, whatever the constants.
    baseline = np.minimum((fitted / amounts.sum(axis=1, keepdims=True)).min(axis=0), 0)
    allowed = _NEGATIVE_ERRORS * errors + _NEGATIVE_SHARE * np.abs(spectra).max(axis=0) + 1e-300
    return float(((baseline[:, None] - spectra) / allowed).max())
