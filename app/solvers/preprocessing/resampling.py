"""Moving spectra from one wavelength grid to another."""

import numpy as np

from app.solvers.types import Array, Mask

_NEIGHBOURS = 4  # cubic: straight lines flatten narrow bands enough to bias a calibration
_SAME_POINT = 1e-3  # of a step


def steps(points: Array) -> Array:
    """The distance from each of some ascending points to its nearer neighbour."""
    gaps = np.diff(points)
    if not gaps.size:
        return np.zeros(1)
    return np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])


def nearest(source: Array, target: Array) -> tuple[Array, Mask]:
    """For each target point the nearest source point, and whether the two are the same."""
    index = np.searchsorted((source[1:] + source[:-1]) / 2, target)
    tolerance = _SAME_POINT * np.minimum(steps(source)[index], steps(target))
    return index, np.abs(source[index] - target) <= tolerance


def resample(values: Array, source: Array, target: Array, *, axis: int) -> Array:
    """Local polynomial interpolation along `axis`. Both grids are ascending.

    A point on both grids is copied. A missing value spoils only the points computed from it.
    """
    index, same = nearest(source, target)
    result = values.take(index, axis=axis)
    if same.all():
        return result
    wanted = target[~same]
    count = min(_NEIGHBOURS, len(source))
    first = np.clip(np.searchsorted(source, wanted) - count // 2, 0, len(source) - count)
    along_last = np.moveaxis(values, axis, -1)
    between = np.zeros((*along_last.shape[:-1], len(wanted)))
    for j in range(count):
        weight = np.ones(len(wanted))
        for m in range(count):
            if m != j:
                weight *= (wanted - source[first + m]) / (source[first + j] - source[first + m])
        between += weight * along_last[..., first + j]
    np.moveaxis(result, axis, -1)[..., ~same] = between
    return result
