"""The noise of a spectrum, from how rough it is. No model is needed."""

import numpy as np

from app.solvers.types import Array

_SAMPLES_AT_ONCE = 8


def roughness(values: Array) -> Array:
    """Second differences along both ways, scaled so that white noise keeps its size."""
    gain = 1.0
    for axis in (-1, -2):
        if values.shape[axis] > 4:
            values, gain = np.diff(values, 2, axis=axis), gain * 6
    return values / np.sqrt(gain)


def noise_levels(values: Array) -> Array:
    """The root mean square noise of each of (samples, first, second); zero where unknown."""
    levels = []
    for start in range(0, len(values), _SAMPLES_AT_ONCE):
        rough = roughness(values[start : start + _SAMPLES_AT_ONCE])
        seen = ~np.isnan(rough)
        squares = np.where(seen, rough, 0.0) ** 2
        levels.append(squares.sum(axis=(1, 2)) / np.maximum(seen.sum(axis=(1, 2)), 1))
    return np.sqrt(np.concatenate(levels))
