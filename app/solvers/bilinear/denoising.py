"""Removing from a few landscapes the noise that lies outside the profiles they share."""

import numpy as np

from app.solvers.multiway.missing import interpolated
from app.solvers.types import Array

_ABOVE_NOISE = 1.2  # times the largest singular value of white noise
_SWEEPS = 5


def noise_ceiling(noise: float, shape: tuple[int, ...]) -> float:
    """What a singular value of a matrix with such noise must exceed to be signal."""
    return _ABOVE_NOISE * noise * float(np.sqrt(shape).sum())


def denoised(landscapes: Array, noise: float) -> Array:
    """(landscapes, first, second), projected along each way on the profiles that stand out from
    the noise. This assumes no trilinearity. Missing cells stay NaN."""
    missing, filled = np.isnan(landscapes), interpolated(landscapes)
    for _ in range(_SWEEPS if missing.any() else 1):
        first, second = _profiles(filled, noise), _profiles(filled.mT, noise)
        smooth = first @ (first.T @ filled @ second) @ second.T
        filled = np.where(missing, smooth, landscapes)
    return np.where(missing, np.nan, smooth)


def _profiles(landscapes: Array, noise: float) -> Array:
    side_by_side = np.hstack(list(landscapes))
    squares, profiles = np.linalg.eigh(side_by_side @ side_by_side.T)
    count = int((squares > noise_ceiling(noise, side_by_side.shape) ** 2).sum())
    return profiles[:, -max(count, 1) :]
