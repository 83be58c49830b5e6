"""Multivariate curve resolution by alternating least squares: D = C S'."""

from dataclasses import dataclass, replace

import numpy as np

from app.solvers.resolution.constraints import Constraints
from app.solvers.types import Array

_COMPRESS_FROM = 200_000  # cells
_SPARE_DIRECTIONS = 10
_PATIENCE = 10  # iterations over which progress is judged
_ROUNDING = 1e-14  # of the total sum of squares


@dataclass(frozen=True)
class Bilinear:
    concentrations: Array
    """(samples, species)"""
    spectra: Array
    """(channels, species)"""
    iterations: int = 0
    converged: bool = True

    def residuals(self, values: Array) -> Array:
        fitted = self.concentrations @ self.spectra.T
        return np.subtract(values, fitted, out=fitted)

    def take(self, order: Array) -> "Bilinear":
        return replace(
            self, concentrations=self.concentrations[:, order], spectra=self.spectra[:, order]
        )

    def rescaled(self, factors: Array) -> "Bilinear":
        """The concentrations multiplied by `factors`, and the spectra divided."""
        return replace(
            self, concentrations=self.concentrations * factors, spectra=self.spectra / factors
        )

    def spectrum_lengths(self) -> Array:
        """One for a vanished spectrum, so that they can be divided by."""
        lengths = np.linalg.norm(self.spectra, axis=0)
        return np.where(lengths > 0, lengths, 1.0)


def mcr_als(
    values: Array,
    spectra: Array,
    constraints: Constraints,
    *,
    max_iterations: int = 2000,
    tolerance: float = 1e-3,
    momentum: bool = True,
) -> Bilinear:
    """From starting `spectra`. Without `momentum` it takes the steps of the classic algorithm."""
    left, basis = _compressed(values, spectra.shape[1])
    total = float(np.vdot(values, values))
    concentrations, ahead = np.ones((len(values), spectra.shape[1])), spectra
    best, history, last, streak = Bilinear(concentrations, spectra), [np.inf], np.inf, 0
    converged = False
    while len(history) <= max_iterations and not converged:
        right = left @ (ahead if basis is None else basis.T @ ahead)
        concentrations = constraints.concentrations(ahead.T @ ahead, right, concentrations)
        gram, right = concentrations.T @ concentrations, left.T @ concentrations
        right = right if basis is None else basis @ right
        previous, spectra = spectra, constraints.spectra(gram, right, spectra)
        misfit = total - 2 * np.vdot(right, spectra) + np.vdot(gram, spectra.T @ spectra)
        if misfit < history[-1]:
            best = Bilinear(concentrations, spectra)
        history.append(min(misfit, history[-1]))
        streak, last = streak + 1 if momentum and misfit < last else 0, misfit
        ahead = spectra + (streak - 1) / (streak + 2) * (spectra - previous) if streak else spectra
        converged = len(history) > _PATIENCE and bool(
            history[-1 - _PATIENCE] - history[-1]
            < _PATIENCE * (tolerance * history[-1] + _ROUNDING * total)
        )
    concentrations = constraints.settled(best.concentrations)
    gram, right = concentrations.T @ concentrations, (concentrations.T @ values).T
    spectra = constraints.spectra(gram, right, best.spectra)
    return Bilinear(concentrations, spectra, len(history) - 1, converged)


def _compressed(values: Array, species: int) -> tuple[Array, Array | None]:
    """A large matrix as scores on an orthonormal basis, which holds all but a part of its noise."""
    width = species + _SPARE_DIRECTIONS
    if values.size < _COMPRESS_FROM or min(values.shape) < 4 * width:
        return values, None
    probes = np.random.default_rng(0).normal(size=(width, len(values)))
    basis = np.linalg.qr((probes @ values).T)[0]
    basis = np.linalg.qr((np.linalg.qr(values @ basis)[0].T @ values).T)[0]
    return values @ basis, basis
