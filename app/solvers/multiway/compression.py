"""Projecting each way of an array on its leading singular vectors."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dgeqrf, dorgqr, dsyevd

from app.solvers.types import Array

_LARGEST_EXACT = 28  # above this many rows a few power iterations beat a full eigenproblem
_OVERSAMPLING = 4
_POWER_STEPS = 2


@dataclass(frozen=True)
class Compressed:
    """values is about core multiplied by `first` and `second`."""

    core: Array
    first: Array
    second: Array

    def expand(self, first: Array, second: Array) -> tuple[Array, Array]:
        return self.first @ first, self.second @ second


def leading_vectors(matrix: Array, count: int) -> Array:
    """Up to `count` leading left singular vectors. Those of a large matrix are approximate."""
    rows, columns = matrix.shape
    count = min(count, rows, columns)
    if rows <= max(_LARGEST_EXACT, 2 * (count + _OVERSAMPLING)):
        return dsyevd(matrix @ matrix.T)[1][:, : -count - 1 : -1]
    if columns <= _LARGEST_EXACT:
        return _orthonormal(matrix @ leading_vectors(matrix.T, count))
    basis = _probes(rows, min(count + _OVERSAMPLING, columns))
    for _ in range(_POWER_STEPS):
        basis = _orthonormal(matrix @ (basis.T @ matrix).T)
    return basis @ leading_vectors(basis.T @ matrix, count)


@lru_cache(maxsize=32)
def _probes(rows: int, count: int) -> Array:
    return np.random.default_rng(0).normal(size=(rows, count))


def _orthonormal(matrix: Array) -> Array:
    reflectors, scales, *_ = dgeqrf(matrix)
    return dorgqr(reflectors, scales)[0]


def pseudo_samples(values: Array, count: int) -> tuple[Array, Array]:
    """At most `count` combinations of the samples that hold most of their signal, and the
    orthonormal (samples, count) matrix that mixes them back into the samples."""
    unfolded = values.reshape(len(values), -1)
    mixing = leading_vectors(unfolded, count)
    return (mixing.T @ unfolded).reshape(-1, *values.shape[1:]), mixing


def compress(values: Array, size: int) -> Compressed:
    """Reduces both profile ways of a complete (samples, first, second) array to `size`."""
    second = leading_vectors(values.reshape(-1, values.shape[2]).T, size)
    reduced = values @ second
    first = leading_vectors(reduced.transpose(1, 0, 2).reshape(reduced.shape[1], -1), size)
    return Compressed(first.T @ reduced, first, second)
