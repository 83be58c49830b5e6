"""Savitzky-Golay smoothing and derivatives on any ascending axis."""

import math

import numpy as np
from scipy.sparse import csr_array

from app.solvers.types import Array, Indices

_GAP = 4.0  # times the steps on both sides; a window does not reach across that


def stretches(axis: Array) -> list[Indices]:
    """The positions of each unbroken part of the axis."""
    steps = np.diff(axis)
    neighbours = np.maximum(np.r_[0, steps[:-1]], np.r_[steps[1:], 0])
    return np.split(np.arange(len(axis)), np.flatnonzero(steps > _GAP * neighbours) + 1)


def filter_weights(axis: Array, *, window: int, order: int, derivative: int) -> tuple[Array, Array]:
    """For each point the channels of its window and their weights, both (channels, window).

    Near an end the window stays inside, and the polynomial is read off-centre. Every stretch of
    the axis must hold a window.
    """
    firsts = [
        np.clip(part - window // 2, part[0], part[-1] - window + 1) for part in stretches(axis)
    ]
    columns = np.concatenate(firsts)[:, None] + np.arange(window)
    offsets = axis[columns] - axis[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    design = np.polynomial.polynomial.polyvander(offsets / reach, order)
    wanted = np.zeros((len(axis), order + 1, 1))
    wanted[:, derivative] = math.factorial(derivative)
    weights = (design @ np.linalg.solve(design.transpose(0, 2, 1) @ design, wanted))[:, :, 0]
    return columns, weights / reach**derivative


def apply_filter(spectra: Array, columns: Array, weights: Array) -> Array:
    starts = np.arange(0, weights.size + 1, weights.shape[1])
    matrix = csr_array((weights.ravel(), columns.ravel(), starts), shape=(len(weights),) * 2)
    return np.ascontiguousarray((matrix @ spectra.T).T)
