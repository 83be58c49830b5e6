"""Filling missing cells, for the steps that cannot skip them."""

import numpy as np

from app.solvers.types import Array


def interpolated(values: Array) -> Array:
    """`values` with NaN replaced by straight lines along the last axis, and by zero at its ends."""
    missing = np.isnan(values)
    length = values.shape[-1]
    positions = np.arange(length)
    before = np.maximum.accumulate(np.where(missing, -1, positions), axis=-1)[missing]
    after = np.minimum.accumulate(np.where(missing, length, positions)[..., ::-1], axis=-1)
    after = after[..., ::-1][missing]
    *rows, at = np.nonzero(missing)
    low, high = values[*rows, before], values[*rows, after % length]
    filled = values.copy()
    line = low + (high - low) * (at - before) / (after - before)
    filled[missing] = np.where((before < 0) | (after == length), 0.0, line)
    return filled
