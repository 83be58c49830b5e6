"""Filling missing cells, for the steps that cannot skip them."""

import numpy as np

from app.solvers.types import Array


def interpolated(values: Array) -> Array:
    """`values` with NaN replaced by straight lines along the last axis. At its ends they become the
    scan's faintest value, which is its baseline."""
    missing = np.isnan(values)
    length = values.shape[-1]
    positions = np.arange(length)
    before = np.maximum.accumulate(np.where(missing, -1, positions), axis=-1)[missing]
    after = np.minimum.accumulate(np.where(missing, length, positions)[..., ::-1], axis=-1)
    after = after[..., ::-1][missing]
    *rows, at = np.nonzero(missing)
    low, high = values[*rows, before], values[*rows, after % length]
    faintest = np.where(missing, np.inf, np.abs(values)).argmin(axis=-1)[..., None]
    baseline = np.nan_to_num(np.take_along_axis(values, faintest, axis=-1)[..., 0])
    filled = values.copy()
    line = low + (high - low) * (at - before) / (after - before)
    filled[missing] = np.where((before < 0) | (after == length), baseline[*rows], line)
    return filled


def interpolated_along_best_way(values: Array) -> Array:
    """For (samples, *ways): along the last way, unless it lacks whole lines that another can
    bridge, as where scatter hides a cell of an EEM at all times."""
    missing = np.isnan(values)
    way = min(range(values.ndim - 1, 0, -1), key=lambda way: missing.all(axis=way).mean())
    return np.moveaxis(interpolated(np.moveaxis(values, way, -1)), -1, way)
