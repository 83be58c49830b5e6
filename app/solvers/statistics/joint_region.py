"""The joint confidence region of the line of found on known values."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtri

from app.solvers.types import Array


@dataclass(frozen=True)
class JointRegion:
    intercept: float
    slope: float
    covariance: list[list[float]]
    f: float
    """How far the line is from intercept 0 and slope 1."""
    f_critical: float


def joint_region(known: Array, found: Array) -> JointRegion | None:
    """At 95 %. None without three points, two levels and some scatter."""
    count, spread = len(known), known - known.mean()
    if count < 3 or not np.ptp(known) > 1e-9 * np.abs(known).max():
        return None
    squares = spread @ spread
    with np.errstate(all="ignore"):
        slope = spread @ found / squares
        intercept = found.mean() - slope * known.mean()
        fitted = intercept + slope * known
        variance = ((found - fitted) ** 2).sum() / (count - 2)
        f = ((fitted - known) ** 2).sum() / (2 * variance)
        mean = known.mean()
        covariance = variance / squares * np.array([[squares / count + mean**2, -mean], [-mean, 1]])
    if not np.isfinite(f + covariance.sum()):
        return None
    return JointRegion(intercept, slope, covariance.tolist(), f, fdtri(2, count - 2, 0.95))
