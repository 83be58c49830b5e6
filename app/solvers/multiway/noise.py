"""The noise of a spectrum, from how rough it is. No model is needed."""

import numpy as np
from scipy.fft import dct

from app.solvers.multiway.compression import leading_vectors, unfolding
from app.solvers.multiway.missing import interpolated_along_best_way
from app.solvers.types import Array

_SAMPLES_AT_ONCE = 8
_USUAL_WAVES = 10
_FEWEST_SMOOTH_POINTS = 6
_HELD = 0.9


def roughness(values: Array) -> Array:
    """Second differences along each way of a landscape or of (samples, *ways), scaled so that
    white noise keeps its size."""
    gain = 1.0
    for axis in range(-1, -max(values.ndim, 3), -1):
        if values.shape[axis] > 4:
            values, gain = np.diff(values, 2, axis=axis), gain * 6
    return values / np.sqrt(gain)


def noise_levels(values: Array) -> Array:
    """The root mean square noise of each of (samples, *ways); zero where unknown."""
    levels = []
    for start in range(0, len(values), _SAMPLES_AT_ONCE):
        some = values[start : start + _SAMPLES_AT_ONCE]
        rough = roughness(some).reshape(len(some), -1)
        seen = ~np.isnan(rough)
        squares = np.where(seen, rough, 0.0) ** 2
        levels.append(squares.sum(axis=1) / np.maximum(seen.sum(axis=1), 1))
    return np.sqrt(np.concatenate(levels))


def usual_waves(points: int) -> int:
    """How many of the slowest cosines describe a spectrum with broad bands."""
    return min(_USUAL_WAVES, points // 2)


def slow_waves(landscape: Array) -> tuple[int, ...]:
    """For each way, how many of the slowest cosines hold the signal: more than usual for narrow
    peaks, and zero where it is not smooth, as along a mass spectrum or a few pH values."""
    if np.isnan(landscape).any():
        landscape = interpolated_along_best_way(landscape[None])[0]
    counts = []
    for way, points in enumerate(landscape.shape):
        power = dct(leading_vectors(unfolding(landscape, way), 1)[:, 0], norm="ortho")[1:] ** 2
        needed = 2 + int(np.searchsorted(power.cumsum(), _HELD * power.sum()))
        is_smooth = points >= _FEWEST_SMOOTH_POINTS and needed <= points // 2
        counts.append(max(needed, usual_waves(points)) if is_smooth else 0)
    return tuple(counts)
