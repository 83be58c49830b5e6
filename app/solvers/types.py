"""Types that all solvers share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

Progress = Callable[[float], None]
"""Called with the fraction of the work that is done, from 0 to 1."""

EPSILON = float(np.finfo(float).eps)


def no_progress(fraction: float) -> None:
    """The callback for callers that do not watch."""


def part_of(progress: Progress, index: int, count: int) -> Progress:
    """The callback for the `index`-th of `count` equal parts of some work."""
    return lambda fraction: progress((index + fraction) / count)
