"""Adding up the errors of a second-order reading."""

from dataclasses import dataclass

import numpy as np

from app.solvers.second_order.readings import Readings
from app.solvers.statistics.line import Line
from app.solvers.types import Array

_NOISE_FREEDOM = 60.0  # noise is measured on the few cells that carry the net analyte signal
_MODEL_FREEDOM = 10.0  # a smooth residual holds only a few independent waves


@dataclass(frozen=True)
class Budget:
    standard_error: Array
    degrees_of_freedom: Array
    blank_error: Array
    blank_degrees_of_freedom: Array
    noise_error: Array
    """Of a blank, from the residual noise, the sensitivity and the line alone."""


def error_budget(readings: Readings, line: Line) -> Budget:
    line_freedom = max(line.degrees_of_freedom, 1)
    spectral, excess = line.variances(readings.value)
    blank_spectral, blank_excess = line.variances(np.zeros(1))
    model = readings.misfit_variance + readings.size_variance + readings.disagreement
    return Budget(
        *_combined(
            (readings.noise_variance + spectral, _NOISE_FREEDOM),
            (model, _MODEL_FREEDOM),
            (excess, line_freedom),
        ),
        *_combined(
            (readings.noise_variance + blank_spectral, _NOISE_FREEDOM),
            (readings.misfit_variance, _MODEL_FREEDOM),
            (blank_excess, line_freedom),
        ),
        noise_error=np.sqrt(
            (readings.noise / readings.sensitivity) ** 2 + blank_spectral + blank_excess
        ),
    )


def _combined(*parts: tuple[Array, float]) -> tuple[Array, Array]:
    """The standard error, and Welch and Satterthwaite's degrees of freedom."""
    total = sum((variance for variance, _ in parts), np.array(1e-300))
    spread = sum((variance / total) ** 2 / freedom for variance, freedom in parts)
    return np.sqrt(total), 1 / np.maximum(spread, 1e-3)
