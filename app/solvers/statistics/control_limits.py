"""Limits for a positive statistic of new samples, from its values on held-out standards."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from app.solvers.types import Array

_WARNING_LEVEL = 0.99
_REJECTION_LEVEL = 0.999
_UPPER_QUANTILE = 0.9
_FEWEST_DEGREES = 8  # below this Student's tail is so long that nothing would be rejected
_LEAST_SPREAD = 0.1
# Few or varied standards would extrapolate to limits that pass another instrument's spectra.
_CEILINGS = (4, 10)  # of the warning and the rejection limit, in 90th percentiles


@dataclass(frozen=True)
class Limits:
    typical: float
    warning: float
    rejection: float

    def room(self, most: float) -> float:
        """A factor to allow for drift. A statistic that hardly varies will hardly drift."""
        return min(most, self.warning / self.typical)

    def relaxed(self, most: float) -> "Limits":
        room = self.room(most)
        return Limits(self.typical, room * self.warning, room * self.rejection)


def control_limits(held_out: Array, *, floor: float) -> Limits:
    """Fits a log-normal upper tail through the median and the 90th percentile.

    Real spectra have longer tails than chi-squared allows, and quantiles keep a few outlying
    standards from widening the limits. Values below `floor` are rounding error.
    """
    middle, upper = np.quantile(np.log(np.maximum(held_out, floor)), [0.5, _UPPER_QUANTILE])
    spread = max((upper - middle) / ndtri(_UPPER_QUANTILE), _LEAST_SPREAD)
    degrees = max(len(held_out) / 3, _FEWEST_DEGREES)
    multiples = stdtrit(degrees, [0.5, _WARNING_LEVEL, _REJECTION_LEVEL])
    ceilings = upper + np.log([1, *_CEILINGS])
    return Limits(*np.exp(np.minimum(middle + spread * multiples, ceilings)).tolist())
