"""How far reference concentrations can be trusted."""

import numpy as np

from app.solvers.types import Array

FEWEST_DEGREES = 3
_ASSUMED_ERROR = 0.01  # of the highest reference


def reference_error(misses: Array, degrees_of_freedom: int, highest: float) -> float:
    """Their scatter about the fit. A fit that can bend to every reference shows none, so an
    assumed error stands in for the degrees of freedom that are lacking."""
    lacking = max(FEWEST_DEGREES - degrees_of_freedom, 0)
    squares = misses @ misses + lacking * (_ASSUMED_ERROR * highest) ** 2
    return float(np.sqrt(squares / max(degrees_of_freedom, FEWEST_DEGREES)))
