"""Spikes, as from a cosmic ray or a speck of dust, which least squares would take for noise
everywhere or for an interferent."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from app.solvers.types import Array, Mask

_SPAN = 5  # the cells of a fourth difference, in which a band leaves next to nothing
_ABOVE_USUAL = 15.0  # times the median; ten standard deviations of white noise
_ABOVE_NEIGHBOURS = 6.0
_LEAST_HEIGHT = 0.1  # of the signal; a fourth difference is six times the spike


def without_spikes(values: Array) -> Array:
    """(samples, *ways) with NaN at and beside each spike. Without any it is the same array."""
    if values.shape[-1] < 2 * _SPAN:
        return values
    cleared = values
    for row, landscape in enumerate(values):
        if (lost := _spikes(landscape)).any():
            cleared = values.copy() if cleared is values else cleared
            cleared[row, lost] = np.nan
    return cleared


def _spikes(landscape: Array) -> Mask:
    """A narrow band or a noisy region shows in the neighbouring scans too, and a spike does not."""
    rough, lost = np.abs(np.diff(landscape, _SPAN - 1)), np.zeros(landscape.shape, bool)
    seen = rough[~np.isnan(rough)]
    if not seen.size or seen.max() <= (least := _ABOVE_USUAL * np.median(seen)):
        return lost
    if not (signal := np.nanquantile(np.abs(landscape), 0.98)):
        return lost  # those few cells are all that the sample has
    least = max(least, _LEAST_HEIGHT * signal)
    padding = [(0, 0)] * (rough.ndim - 2) + [(1, 1), (4, 4)]
    about = sliding_window_view(np.pad(rough, padding, constant_values=np.nan), (3, 9), (-2, -1))
    high = np.nonzero(rough > least)
    beside = np.fmax.reduce(about[high][:, ::2], axis=(1, 2))
    *scan, first = (each[rough[high] > _ABOVE_NEIGHBOURS * beside] for each in high)
    for offset in range(_SPAN):
        lost[*scan, first + offset] = True
    return lost
