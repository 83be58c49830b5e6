"""How far a transfer holds beyond the values that its samples had."""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array


@dataclass(frozen=True)
class Reach:
    centre: float
    variance: float
    """Of the transfer samples' estimates. Their own error covers that much of the range."""
    slope_error: float
    """How far from 1 the slope of truth on estimate may still be."""

    def added_error(self, estimates: Array) -> Array:
        beyond = np.maximum((estimates - self.centre) ** 2 - self.variance, 0)
        return self.slope_error * np.sqrt(beyond)


def fit_reach(held_out: Array, targets: Array) -> Reach:
    """From the trend that is left in the errors and its uncertainty, where targets are not NaN."""
    estimates, errors = held_out[~np.isnan(targets)], (held_out - targets)[~np.isnan(targets)]
    across, slope_error = estimates - estimates.mean(), 1.0
    if spread := across @ across:
        trend = across @ errors / spread
        scatter = np.var(errors - trend * across, ddof=2)
        # Over a narrow range, the scatter also flattens any line by about this share.
        dilution = scatter / estimates.var()
        slope_error = min(float(np.sqrt(trend**2 + scatter / spread + dilution**2)), slope_error)
    return Reach(float(estimates.mean()), float(estimates.var()), slope_error)
