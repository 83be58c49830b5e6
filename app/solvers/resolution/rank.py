"""How many species a series of spectra holds."""

from dataclasses import dataclass

import numpy as np

from app.solvers.resolution.principal import ROUNDING, Principal

_ABOVE_EDGE = 1.1
_LEAST_GAP, _CLEAR_GAP = 1.3, 3.0
_PLATEAU = 5  # values that lie close to the next
_FAINT, _FAINT_GAP = 1e-3, 10.0


@dataclass(frozen=True)
class Rank:
    species: int
    above_noise: int
    """How many singular values white noise cannot explain. Drift and uneven noise count too."""


def estimate_rank(principal: Principal) -> Rank:
    """The last singular value that is above the noise and stands clear of the next.

    Real noise is not white, and gives a long, gentle slope of significant values. The more of
    those follow a component, the wider the gap must be for it to count as a species.
    """
    above_noise = _above_noise(principal)
    if not above_noise:
        return Rank(0, 0)
    values = principal.singular_values[: above_noise + 1]
    values = np.maximum(values, ROUNDING * values[0] / _FAINT_GAP)
    gaps = values[:-1] / values[1:]
    needed = np.minimum(_LEAST_GAP ** np.minimum(np.arange(above_noise, 0, -1), 9), _CLEAR_GAP)
    # Drift and departures from Beer's law leave components this faint in good measurements.
    is_faint = values[:-1] < _FAINT * values[0]
    needed[is_faint] = _FAINT_GAP
    # Smoothed noise is a plateau that ends in a fall, and that fall is no gap between species.
    past_plateau = np.cumsum(gaps < _LEAST_GAP) >= _PLATEAU
    is_late = np.arange(above_noise) >= len(principal.singular_values) // 2
    needed[past_plateau] = np.where(is_faint | is_late, np.inf, _CLEAR_GAP)[past_plateau]
    clear = np.flatnonzero(gaps >= needed)
    return Rank(int(clear[-1] if clear.size else gaps.argmax()) + 1, above_noise)


def _above_noise(principal: Principal) -> int:
    """Sets each singular value against the noise edge that the smaller ones imply."""
    values = principal.singular_values
    ranks = np.arange(1, len(values))
    samples, channels = len(principal.scores) - ranks, len(principal.loadings) - ranks
    left = np.cumsum(values[::-1] ** 2)[::-1][1:]
    edges = np.sqrt(left / (samples * channels)) * (np.sqrt(samples + 1) + np.sqrt(channels + 1))
    is_above = values[:-1] > _ABOVE_EDGE * edges
    # Components of like size can hide each other, but the last values of all are erratic.
    unbroken = int(np.append(is_above, False).argmin())
    early = np.flatnonzero(is_above[: len(values) // 2])
    return max(unbroken, int(early.max(initial=-1)) + 1)
