"""Standard addition: a sample's concentration from the response to what is added to it."""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array


@dataclass(frozen=True)
class Addition:
    concentration: float
    standard_error: float
    slope: float
    """The response in this matrix, over that of the standards."""
    slope_error: float
    degrees_of_freedom: float
    """Infinite unless the portions scatter more than their errors allow."""


def fit_addition(found: Array, errors: Array, *, fractions: Array, added: Array) -> Addition:
    """Fits found = slope (fraction x concentration + added), by weighted least squares."""
    top = added.max()
    design = np.column_stack([fractions, added / top]) * (top / errors)[:, None]
    solver = np.linalg.pinv(design)
    offset, slope = estimates = solver @ (found / errors)
    covariance, spare, freedom = solver @ solver.T, len(found) - 2, np.inf
    if spare and (excess := ((design @ estimates - found / errors) ** 2).sum() / spare) > 1:
        covariance, freedom = covariance * excess, spare * (excess / (excess - 1)) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        gradient = np.array([1, -offset / slope]) / slope
        error = top * np.sqrt(gradient @ covariance @ gradient)
        return Addition(top * offset / slope, error, slope, np.sqrt(covariance[1, 1]), freedom)
