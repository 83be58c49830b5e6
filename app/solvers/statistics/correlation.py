"""Pearson's correlation."""

import numpy as np

from app.solvers.types import Array


def correlation(one: Array, other: Array) -> float | None:
    """None where either does not vary."""
    if not (np.ptp(one) > 0 and np.ptp(other) > 0):
        return None
    return float(np.corrcoef(one / np.ptp(one), other / np.ptp(other))[0, 1])
