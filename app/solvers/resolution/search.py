"""MCR-ALS from several starts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.solvers.least_squares import nonnegative_rows
from app.solvers.multiway.trilinear import congruence
from app.solvers.resolution.als import Bilinear, mcr_als
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.labels import in_species_order
from app.solvers.resolution.principal import Noise
from app.solvers.types import Array

_FIRST_ITERATIONS = 30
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
    iterations = min(_FIRST_ITERATIONS, max_iterations)
    first = mcr_als(values, spectra, anonymous, max_iterations=iterations, tolerance=tolerance)
    if constraints.totals is not None:
        first = first.rescaled(_closing_factors(first.concentrations, constraints.totals))
    spectra = with_known_spectra(in_species_order(first, constraints, references), constraints)
    found = mcr_als(
        values, spectra, constraints, max_iterations=max_iterations, tolerance=tolerance
    )
    return replace(found, iterations=first.iterations + found.iterations)


def with_known_spectra(solution: Bilinear, constraints: Constraints) -> Array:
    """The solution's spectra, with each known one in its place and at its size."""
    spectra = solution.spectra.copy()
    for species, known in constraints.known.items():
        spectra[:, species] = known * solution.spectrum_lengths()[species] / np.linalg.norm(known)
    return spectra


def best_of(values: Array, fits: Sequence[Bilinear], noise: Noise) -> int:
    """Among those that fit alike, the one whose spectra lie closest together, and so reach least
    beyond what was measured."""
    misfits = np.array([np.sum(fit.residuals(values) ** 2) for fit in fits])
    # A gain that is small beside the largest thing left unmodelled says nothing for a solution.
    slack = noise.pattern**2 / 2 + _ROUNDING * np.vdot(values, values)
    alike = np.flatnonzero(misfits <= _EQUAL_FIT * misfits.min() + slack)
    volumes = [
        np.linalg.det(congruence(fits[at].spectra, fits[at].spectra)) for at in alike.tolist()
    ]
    return int(alike[np.argmin(volumes)])


def _closing_factors(amounts: Array, totals: Array) -> Array:
    factors = nonnegative_rows(amounts.T @ amounts, (totals @ amounts)[None])[0]
    heights = np.abs(amounts).max(axis=0)
    return np.maximum(factors, 0.05 * totals.max() / np.where(heights > 0, heights, 1))
