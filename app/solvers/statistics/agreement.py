"""How predictions agree with references. An error is predicted minus reference."""

from dataclasses import dataclass

import numpy as np
from scipy.special import bdtrc, fdtrc, fdtri, ndtri, stdtr, stdtrit

from app.solvers.types import EPSILON, Array, Mask

LEVEL = 0.05
FEWEST_FOR_A_LINE = 3
_MAD_TO_SD = 1.4826
_LEAST_OUTLYING = 3.0  # standard errors


@dataclass(frozen=True)
class Significance:
    statistic: float
    critical: float
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.p_value < LEVEL


@dataclass(frozen=True)
class ReferenceLine:
    """reference = intercept + slope × predicted"""

    intercept: float
    slope: float
    against_one: Significance


def root_mean_square(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def bias_significance(errors: Array) -> Significance:
    """Student's test of a mean of zero, two-sided. Needs two errors."""
    count = len(errors)
    return _student(errors.mean(), errors.std(ddof=1) / np.sqrt(count), count - 1)


def reference_line(predicted: Array, references: Array) -> ReferenceLine | None:
    """None where the samples are too few or all alike.

    The reference is regressed on the prediction, as a least-squares calibration has slope 1
    that way round, and less the other way.
    """
    if len(predicted) < FEWEST_FOR_A_LINE or not (np.ptp(predicted) and np.ptp(references)):
        return None
    across, up = predicted - predicted.mean(), references - references.mean()
    slope = float(across @ up / (across @ across))
    freedom = len(predicted) - 2
    variance = max(np.sum((up - slope * across) ** 2) / freedom, EPSILON**2 * (up @ up))
    against_one = _student(slope - 1, np.sqrt(variance / (across @ across)), freedom)
    return ReferenceLine(float(references.mean() - slope * predicted.mean()), slope, against_one)


def scatter_significance(errors: Array, *, expected: float, freedom: int) -> Significance:
    """The F test, one-sided, of the errors' variance against the square of `expected`, which
    was estimated with so many degrees of freedom."""
    ratio = float(errors.std(ddof=1) / expected) ** 2
    both = len(errors) - 1, freedom
    return Significance(ratio, float(fdtri(*both, 1 - LEVEL)), float(fdtrc(*both, ratio)))


def excess_significance(happened: Mask, *, share: float) -> Significance:
    """The exact binomial test of whether something happens more often than `share` of the time.
    The critical value is the highest count that passes."""
    at_least = bdtrc(np.arange(-1, len(happened)), len(happened), share)
    count = int(happened.sum())
    return Significance(count, int(np.sum(at_least >= LEVEL)) - 1, float(at_least[count]))


def outlying(errors: Array, standard_errors: Array) -> Mask:
    """The errors that neither their own uncertainty nor the others' bias and scatter explain.

    Medians keep several wrong values from hiding one another.
    """
    scores = np.abs(errors - np.median(errors)) / standard_errors
    scale = max(_MAD_TO_SD * float(np.median(scores)), 1)
    return scores > scale * max(ndtri(1 - LEVEL / 2 / len(errors)), _LEAST_OUTLYING)


def _student(difference: float, error: float, freedom: int) -> Significance:
    size = abs(difference)
    statistic = float(size / max(error, EPSILON * size)) if size else 0.0
    critical = float(stdtrit(freedom, 1 - LEVEL / 2))
    return Significance(statistic, critical, float(2 * stdtr(freedom, -statistic)))
