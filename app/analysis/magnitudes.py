"""Refusing numbers so far from 1 that their squares and products would be lost."""

import numpy as np

from app.errors import InvalidInput
from app.schemas.base import LARGEST_NUMBER
from app.solvers.types import Array

SMALLEST = 1 / LARGEST_NUMBER
_LARGEST = 1000 * LARGEST_NUMBER  # corrections may enlarge what was sent


def magnitude(values: Array) -> float:
    """The largest size among the values that are not missing, or zero."""
    high, low = (each.reduce(values, axis=None, initial=0) for each in (np.fmax, np.fmin))
    return float(max(high, -low))


def check_magnitude(what: str, size: float) -> None:
    if size and not SMALLEST <= size <= _LARGEST:
        raise InvalidInput(
            "extreme_scale",
            f"{what} reach {size:g}, and must reach between {SMALLEST:g} and {LARGEST_NUMBER:g}. "
            "Send them in another unit.",
        )
