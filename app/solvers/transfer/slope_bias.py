"""Correcting a model's estimates by a line."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.solvers.statistics.agreement import reference_line
from app.solvers.types import Array

SlopeRule = Literal["never", "if_significant", "always"]


@dataclass(frozen=True)
class Adjustment:
    intercept: float = 0.0
    slope: float = 1.0

    def apply(self, estimates: Array) -> Array:
        return self.intercept + self.slope * estimates


def fit_adjustment(estimates: Array, targets: Array, rule: SlopeRule) -> Adjustment:
    """Over the samples whose target is not NaN."""
    known = ~np.isnan(targets)
    estimates, targets = estimates[known], targets[known]
    line = None if rule == "never" else reference_line(estimates, targets)
    if line and line.slope and (rule == "always" or line.against_one.is_significant):
        return Adjustment(line.intercept, line.slope)
    return Adjustment(float(np.mean(targets - estimates)))
