"""Projecting each way of an array on its leading singular vectors."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dgeqrf, dorgqr, dsyevd

from app.solvers.multiway.trilinear import Profiles
from app.solvers.types import Array

_LARGEST_EXACT = 28  # above this many rows a few power iterations beat a full eigenproblem
_OVERSAMPLING = 4
POWER_STEPS = 2


@dataclass(frozen=True)
class Compressed:
    """values is about core multiplied by the basis of each way."""

    core: Array
    bases: Profiles

    def expand(self, profiles: Profiles) -> Profiles:
        return list(map(np.matmul, self.bases, profiles))


def unfolding(values: Array, way: int) -> Array:
    """(the points of one way, all other cells)"""
    return np.moveaxis(values, way, 0).reshape(values.shape[way], -1)


def leading_vectors(matrix: Array, count: int) -> Array:
    """Up to `count` leading left singular vectors. Those of a large matrix are approximate."""
    return _leading(matrix, count, POWER_STEPS)[0]


def _leading(matrix: Array, count: int, power_steps: int) -> tuple[Array, Array]:
    """Those vectors, and their products with the matrix."""
    rows, columns = matrix.shape
    count = min(count, rows, columns)
    if rows <= max(_LARGEST_EXACT, 2 * (count + _OVERSAMPLING)) or columns <= _LARGEST_EXACT:
        vectors = exact_leading_vectors(matrix, count)
        return vectors, vectors.T @ matrix
    basis = _probes(rows, min(count + _OVERSAMPLING, columns))
    for _ in range(power_steps):
        basis = _orthonormal(matrix @ (basis.T @ matrix).T)
    turn, products = _leading(basis.T @ matrix, count, power_steps)
    return basis @ turn, products


def exact_leading_vectors(matrix: Array, count: int) -> Array:
    """The same without approximation, for a matrix that is short in one direction."""
    if matrix.shape[0] <= matrix.shape[1]:
        return dsyevd(matrix @ matrix.T)[1][:, : -count - 1 : -1]
    return _orthonormal(matrix @ exact_leading_vectors(matrix.T, count))


@lru_cache(maxsize=32)
def _probes(rows: int, count: int) -> Array:
    return np.random.default_rng(0).normal(size=(rows, count))


def _orthonormal(matrix: Array) -> Array:
    reflectors, scales, *_ = dgeqrf(matrix)
    return dorgqr(reflectors, scales)[0]


def pseudo_samples(
    values: Array, count: int, power_steps: int = POWER_STEPS
) -> tuple[Array, Array]:
    """At most `count` combinations of the samples that hold most of their signal, and the
    orthonormal (samples, count) matrix that mixes them back into the samples."""
    mixing, mixed = _leading(values.reshape(len(values), -1), count, power_steps)
    return mixed.reshape(-1, *values.shape[1:]), mixing


def compress(values: Array, size: int) -> Compressed:
    """Reduces every profile way of a complete (samples, *ways) array to `size`."""
    bases: list[Array] = []
    last_first = (0, -1, *range(1, values.ndim - 1))
    for _ in values.shape[1:]:
        lines = values.reshape(-1, values.shape[-1])
        bases.insert(0, leading_vectors(lines.T, size))
        values = (lines @ bases[0]).reshape(*values.shape[:-1], -1).transpose(last_first)
    return Compressed(np.ascontiguousarray(values), bases)
