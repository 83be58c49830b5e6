"""Piecewise direct standardisation (Wang, Veltkamp and Kowalski, Anal. Chem. 63 (1991) 2750).

Each channel is regressed on a window of the new instrument's channels. Here the response is the
difference between the instruments. At full rank that is the published method; with few
components it falls back on the spectrum itself, and not on a smoothed one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.solvers.types import EPSILON, Array


@dataclass(frozen=True)
class Standardisation:
    centre: Array
    """(channels,): the new instrument's mean; NaN where a transfer sample lacked the channel."""
    shift: Array
    """(channels,): the mean of original minus new."""
    coefficients: Array
    """(channels, window)"""

    def apply(self, spectra: Array) -> Array:
        """A missing value spoils the channels whose window holds it."""
        centred = np.where(np.isnan(self.centre), 0, spectra - self.centre)
        windows = _windows(centred, self.coefficients.shape[1])
        return spectra + self.shift + np.einsum("scw,cw->sc", windows, self.coefficients)


def fit_standardisations(
    new: Array, original: Array, *, window: int, components: int
) -> list[Standardisation]:
    """With 1, 2, ... PLS components, from paired spectra of shape (samples, channels) on one
    axis. `window` is odd, and is cut short at the ends."""
    centre, shift = new.mean(axis=0), (original - new).mean(axis=0)
    windows = _windows(np.nan_to_num(new - centre), window)
    residuals = np.nan_to_num(original - new - shift)

    # Conjugate gradients on the normal equations give the PLS solutions, for all channels at once.
    gradient = direction = np.einsum("scw,sc->cw", windows, residuals)
    size = np.vecdot(gradient, gradient)
    rounding = EPSILON * size
    coefficients, fits = np.zeros_like(gradient), []
    for _ in range(components):
        scores = np.einsum("scw,cw->sc", windows, direction)
        is_open = size > rounding
        step = np.divide(size, np.sum(scores**2, axis=0), out=np.zeros_like(size), where=is_open)
        coefficients = coefficients + step[:, None] * direction
        fits.append(Standardisation(centre, shift, coefficients))
        residuals -= step * scores
        gradient = np.einsum("scw,sc->cw", windows, residuals)
        size, before = np.vecdot(gradient, gradient), size
        kept = np.divide(size, before, out=np.zeros_like(size), where=is_open)
        direction = gradient + kept[:, None] * direction
    return fits


def _windows(spectra: Array, window: int) -> Array:
    """(samples, channels, window), as a view."""
    return sliding_window_view(np.pad(spectra, ((0, 0), (window // 2,) * 2)), window, axis=1)
