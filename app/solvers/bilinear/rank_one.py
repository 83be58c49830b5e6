"""The best rank-one approximation of matrices that share a mask."""

import numpy as np

from app.solvers.columns import lengths
from app.solvers.types import Array, Mask

_TOLERANCE = 1e-9
_MOST_SWEEPS = 100
# A profile point that is seen only where the other profile is near zero would grow without bound.
_HIDDEN_WEIGHT = 1e-6


def rank_one_profiles(matrices: Array, seen: Mask) -> tuple[Array, Array]:
    """For (matrices, first, second), which are zero where not `seen`: the first profiles, of unit
    length, and the second, which carry the size. Only seen cells are fitted."""
    if seen.shape[0] > seen.shape[1]:
        second, first = rank_one_profiles(matrices.swapaxes(1, 2), seen.T)
        sizes = lengths(first.T)[:, None]
        return first / sizes, second * sizes
    weights = np.where(seen, 1.0, _HIDDEN_WEIGHT)

    def second_of(first: Array) -> Array:
        return (first[:, None] @ matrices)[:, 0] / (first**2 @ weights + 1e-300)

    first = np.linalg.eigh(matrices @ matrices.swapaxes(1, 2))[1][:, :, -1]
    for _ in range(0 if seen.all() else _MOST_SWEEPS):
        second, before = second_of(first), first
        first = (matrices @ second[:, :, None])[:, :, 0] / (second**2 @ weights.T + 1e-300)
        first /= lengths(first.T)[:, None]
        if np.vecdot(first - before, first - before).max() < _TOLERANCE:
            break
    return first, second_of(first)


def nearest_rank_one(rows: Array, *, channels: Array, shape: tuple[int, ...]) -> Array:
    """Each of the `rows` made bilinear. They hold the `channels` of a flattened matrix.

    As the constraint on its weights, this turns PLS into Bro's N-PLS.
    """
    seen = np.zeros(shape, bool)
    seen.ravel()[channels] = True
    matrices = np.zeros((len(rows), seen.size))
    matrices[:, channels] = rows
    first, second = rank_one_profiles(matrices.reshape(-1, *shape), seen)
    return (first[:, :, None] * second[:, None]).reshape(len(rows), -1)[:, channels]
