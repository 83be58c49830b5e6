"""MCR-ALS from several starts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.solvers.columns import congruence
from app.solvers.least_squares import nonnegative_rows
from app.solvers.resolution.als import Bilinear, mcr_als
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.labels import is_unchanged, species_order
from app.solvers.resolution.principal import Noise
from app.solvers.types import Array

_FIRST_ITERATIONS = 30
_STRONG = 0.1
_EQUAL_FIT = 1.05
_ROUNDING = 1e-10  # of the total sum of squares


def from_start(
    values: Array,
    spectra: Array,
    constraints: Constraints,
    references: Array,
    *,
    max_iterations: int,
    tolerance: float,
) -> Bilinear:
    """Constraints that name a species wait until a first fit shows which component it is."""
    anonymous = Constraints(constraints.nonnegative_concentrations, constraints.nonnegative_spectra)
    if len(constraints.unimodal) == spectra.shape[1]:
        anonymous = replace(anonymous, unimodal=constraints.unimodal, runs=constraints.runs)
    spectra = spectra * np.where((values @ spectra).sum(axis=0) < 0, -1, 1)
    if constraints.nonnegative_spectra:
        spectra = _lifted(spectra, values.mean(axis=0))
    iterations = min(_FIRST_ITERATIONS, max_iterations)
    first = mcr_als(values, spectra, anonymous, max_iterations=iterations, tolerance=tolerance)
    if constraints.totals is not None:
        first = first.rescaled(_closing_factors(first.concentrations, constraints.totals))
    found, order = first, species_order(first, constraints, references)
    for _ in range(2):  # components may trade places on the way
        spectra, done = with_known_spectra(found.take(order), constraints), found.iterations
        found = mcr_als(
            values, spectra, constraints, max_iterations=max_iterations, tolerance=tolerance
        )
        found = replace(found, iterations=done + found.iterations)
        if is_unchanged(order := species_order(found, constraints, references)):
            break
    return found


def with_known_spectra(solution: Bilinear, constraints: Constraints) -> Array:
    """The solution's spectra, with each known one in its place and at its size."""
    spectra = solution.spectra.copy()
    for species, known in constraints.known.items():
        spectra[:, species] = known * solution.spectrum_lengths()[species] / np.linalg.norm(known)
    return spectra


def best_of(values: Array, fits: Sequence[Bilinear], noise: Noise) -> int:
    """Among those that fit alike, the one whose spectra lie closest together, and so reach least
    beyond what was measured."""
    alike = _fitting_alike(values, fits, noise)
    volumes = [np.linalg.det(congruence(fits[at].spectra, fits[at].spectra)) for at in alike]
    return alike[int(np.argmin(volumes))]


def towards_single_peaks(
    values: Array,
    fit: Bilinear,
    constraints: Constraints,
    references: Array,
    noise: Noise,
    **limits: Any,
) -> Bilinear:
    """Species mostly come and go once, so of two solutions that fit alike the one that starts
    from single peaks is likelier. It is not held to them."""
    peaked = replace(constraints, unimodal=tuple(range(fit.spectra.shape[1])))
    if peaked.unimodal == constraints.unimodal or not fit.converged:
        return fit
    first = mcr_als(values, fit.spectra, peaked, max_iterations=_FIRST_ITERATIONS)
    found = mcr_als(values, first.spectra, constraints, **limits)
    found = replace(found, iterations=fit.iterations + first.iterations + found.iterations)
    keeps_names = is_unchanged(species_order(found, constraints, references))
    return found if keeps_names and 0 in _fitting_alike(values, [found, fit], noise) else fit


def _fitting_alike(values: Array, fits: Sequence[Bilinear], noise: Noise) -> list[int]:
    misfits = np.array([np.sum(fit.residuals(values) ** 2) for fit in fits])
    # A gain that is small beside the largest thing left unmodelled says nothing for a solution.
    slack = noise.pattern**2 / 2 + _ROUNDING * np.vdot(values, values)
    return np.flatnonzero(misfits <= _EQUAL_FIT * misfits.min() + slack).tolist()


def _lifted(spectra: Array, mean: Array) -> Array:
    """Fills negative bands, such as ICA's, with the mean spectrum. Cutting them off would leave
    the space of the data, and can trap the fit."""
    strong = mean > _STRONG * np.abs(mean).max()
    return spectra + np.outer(mean, (-spectra[strong] / mean[strong, None]).max(axis=0, initial=0))


def _closing_factors(amounts: Array, totals: Array) -> Array:
    factors = nonnegative_rows(amounts.T @ amounts, (totals @ amounts)[None])[0]
    heights = np.abs(amounts).max(axis=0)
    return np.maximum(factors, 0.05 * totals.max() / np.where(heights > 0, heights, 1))
