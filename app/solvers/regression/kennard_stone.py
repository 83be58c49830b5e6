"""Kennard and Stone's choice of samples that span a set."""

import numpy as np

from app.solvers.multiway.compression import leading_vectors
from app.solvers.types import Array, Indices

_MOST_EXACT = 2000  # samples; distances among more are taken in their leading directions
_DIRECTIONS = 30
_ROWS_AT_ONCE = 256


def kennard_stone(spectra: Array, count: int) -> Indices:
    """The two furthest apart, and then each time the one furthest from all those chosen."""
    points = spectra - spectra.mean(axis=0)
    if len(points) > _MOST_EXACT:
        points = points @ leading_vectors(points.T, _DIRECTIONS)
    elif points.shape[1] > len(points):
        points = np.transpose(np.linalg.qr(points.T, mode="r"))
    norms = np.vecdot(points, points)

    def squared_distances(rows: Indices | slice) -> Array:
        return norms[rows, None] + norms - 2 * points[rows] @ points.T

    blocks = (slice(at, at + _ROWS_AT_ONCE) for at in range(0, len(points), _ROWS_AT_ONCE))
    reach = np.concatenate([squared_distances(block).max(axis=1) for block in blocks])
    chosen, gaps = [int(reach.argmax())], np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, squared_distances(np.array(chosen[-1:]))[0])
        gaps[chosen[-1]] = -np.inf
        chosen.append(int(gaps.argmax()))
    return np.array(chosen)
