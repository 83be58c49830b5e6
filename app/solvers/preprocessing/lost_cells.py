"""Cells of a landscape that hold a number which is no measurement."""

import numpy as np

from app.solvers.types import Array, Mask

_FEWEST_CLIPPED = 4
_FEWEST_PADDED = 3
_FEWEST_TO_VARY = 10  # the few channels of a filter instrument can tie by chance


def is_level(values: Array) -> Mask:
    """Which of (samples, *ways) have one value in every cell that is not missing."""
    ways = tuple(range(1, values.ndim))
    return np.fmax.reduce(values, axis=ways) == np.fmin.reduce(values, axis=ways)


def is_dead(values: Array) -> Mask:
    """Which of (samples, *ways) are level over so many cells that nothing was measured."""
    return is_level(values) & (values[0].size >= _FEWEST_TO_VARY)


def flat_top(values: Array) -> float | None:
    """The level at which a detector clipped some of (samples, *ways), if any.

    Counts can tie by chance, so the top must be far commoner than the values just below it.
    """
    levels = []
    for landscape in values:
        top = np.fmax.reduce(landscape, axis=None)
        at_top = landscape == top
        if _FEWEST_CLIPPED <= (count := at_top.sum()) < at_top.size / 2:
            below = np.unique(landscape[landscape < top], return_counts=True)[1][-10:]
            if (
                (at_top[..., 1:] & at_top[..., :-1]).any()
                and len(below) == 10
                and count > 3 * below.mean()
            ):
                levels.append(float(top))
    # A detector has one limit, so a flat top below another sample's values is something else.
    highest = np.fmax.reduce(values, axis=None) if levels else None
    return highest if highest in levels else None


def padding(values: Array) -> Mask:
    """In (samples, excitation, emission): exact zeros that pad out the end of a scan's range."""
    lost = np.zeros(values.shape, bool)
    for row in np.flatnonzero(~values[:, :, -_FEWEST_PADDED:].any(axis=(1, 2))):
        live = np.flatnonzero(values[row].any(axis=0))
        # Whole counts fade to zero cell by cell; padding starts all at once.
        if live.size and np.count_nonzero(values[row, :, live[-1]]) > 0.75 * values.shape[1]:
            lost[row, :, live[-1] + 1 :] = True
    return lost
