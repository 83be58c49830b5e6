"""Reading new spectra with resolved ones, and noticing what those do not describe."""

from dataclasses import dataclass, replace

import numpy as np

from app.solvers.least_squares import restricted_inverse
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.principal import Noise
from app.solvers.statistics.control_limits import Limits, control_limits
from app.solvers.types import Array, Mask

_BANDS = 16
_ROUNDING = 1e-10  # of a spectrum's sum of squares
_DRIFT_ROOM = 1.25
# Leverage excuses a residual, but any foreign signal has a vast one on a component of noise.
_MOST_EXCUSED = 10.0


@dataclass(frozen=True)
class Reading:
    """Concentrations and their errors are (samples, species)."""

    amounts: Array
    error: Array
    """A standard error: noise and misfit, in this spectrum and in the resolved ones."""
    ambiguity: Array
    """The farthest that another solution's answer lies from this one."""
    blank_ambiguity: Array
    """The same had the sample held none of that species."""
    gain: Array
    """The most that a foreign signal of unit length can shift each concentration."""
    residuals: Array
    """(2, samples): Q, and the part of it that is broad, as a new species' bands are."""


@dataclass(frozen=True)
class Monitor:
    spectra: Array
    """(channels, species)"""
    spread: Array
    """inv(C'C), from which a sample's leverage follows."""
    mixings: Array
    """(solutions, species, species): from these concentrations to those of other solutions."""
    variance: float
    """Of the noise along a spectrum of unit length."""
    attenuation: Array
    """(species, species): the bias that noise in `spectra` gives, for each unit of a species."""
    misfit: Array
    """(species,): the scatter of the readings about the model and the references."""
    limits: list[Limits]
    """For each of the residuals."""

    def read(self, values: Array) -> Reading:
        """Cells that are NaN are left out."""
        seen = ~np.isnan(values)
        values = np.where(seen, values, 0)
        amounts = np.empty((len(values), self.spectra.shape[1]))
        gain = np.empty_like(amounts)
        is_whole = seen.all(axis=1)
        for rows in (np.flatnonzero(is_whole), *np.flatnonzero(~is_whole)[:, None]):
            spectra = self.spectra[seen[rows[0]]] if rows.size else self.spectra
            inverse = restricted_inverse(spectra.T @ spectra, None)
            amounts[rows], gain[rows] = values[rows] @ self.spectra @ inverse, inverse.diagonal()
        leverage = self.leverage(amounts)
        variance = np.maximum(self.variance * gain, self.misfit**2) * (1 + leverage)[:, None]
        identity, excused = np.eye(len(self.spread)), np.minimum(leverage, _MOST_EXCUSED)
        return Reading(
            amounts,
            np.sqrt(variance + (amounts @ self.attenuation) ** 2),
            np.abs(amounts @ (self.mixings - identity)).max(axis=0),
            np.abs(amounts @ (self.mixings * (1 - identity))).max(axis=0),
            np.sqrt(gain),
            _residuals(values - amounts @ self.spectra.T, seen) / (1 + excused),
        )

    def leverage(self, amounts: Array) -> Array:
        return np.maximum(((amounts @ self.spread) * amounts).sum(axis=1), 0)


def fit_monitor(
    values: Array, solution: Bilinear, mixings: list[Array], noise: Noise, misfit: Array
) -> Monitor:
    """`solution` has the least-squares spectra of `values`."""
    amounts, spectra = solution.concentrations, solution.spectra
    spread, inverse = (restricted_inverse(each.T @ each, None) for each in (amounts, spectra))
    monitor = Monitor(
        spectra=spectra,
        spread=spread,
        mixings=np.reshape(mixings, (-1, *spread.shape)),
        variance=noise.deviation**2 + noise.pattern**2 / len(values),
        attenuation=noise.deviation**2 * len(spectra) * spread @ inverse,
        misfit=misfit,
        limits=[],
    )
    # What each spectrum would have left had the others been fitted without it.
    leverage = np.minimum(monitor.leverage(amounts), 0.9)
    held_out = monitor.read(values).residuals * (1 + leverage) / (1 - leverage)
    floor = _ROUNDING * np.vdot(values, values) / len(values)
    limits = [control_limits(each, floor=floor).relaxed(_DRIFT_ROOM) for each in held_out]
    return replace(monitor, limits=limits)


def _residuals(left: Array, seen: Mask) -> Array:
    left = left * seen
    starts = np.unique(np.arange(_BANDS) * left.shape[1] // _BANDS)
    counts = np.add.reduceat(seen, starts, axis=1, dtype=np.intp)
    broad = (np.add.reduceat(left, starts, axis=1) ** 2 / np.maximum(counts, 1)).sum(axis=1)
    return np.array([(left**2).sum(axis=1) / np.maximum(seen.mean(axis=1), 1e-9), broad])
