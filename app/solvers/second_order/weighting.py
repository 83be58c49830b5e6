"""Putting samples on an equal footing before they are fitted together."""

import numpy as np

from app.solvers.multiway.noise import noise_levels
from app.solvers.types import Array

_USUAL_MISFIT = 0.02  # of a sample's size; keeps one bright sample from bending the profiles


def sample_weights(values: Array) -> Array:
    """For (samples, *ways), the factor that brings each one's errors to about one."""
    sizes = np.array([np.sqrt(np.nansum(each * each) / each.size) for each in values])
    errors = np.hypot(noise_levels(values), _USUAL_MISFIT * sizes)
    # An exact blank would otherwise outweigh everything.
    return 1 / np.where(errors > 0, errors, errors.max() or 1.0)


def weighted(values: Array, weights: Array, *, out: Array | None = None) -> Array:
    return np.multiply(values, weights.reshape(-1, *[1] * (values.ndim - 1)), out=out)
