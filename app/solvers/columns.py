"""The lengths, signs and likeness of the columns of a matrix."""

import numpy as np

from app.solvers.types import Array


def outer_rows(matrix: Array) -> Array:
    """Each row's outer product with itself, flattened: (rows, n) gives (rows, n * n)."""
    return (matrix[:, :, None] * matrix[:, None, :]).reshape(len(matrix), -1)


def lengths(matrix: Array) -> Array:
    """The length of each column, kept above zero so that it can divide."""
    return np.sqrt(np.vecdot(matrix.T, matrix.T)) + 1e-300


def unit_columns(matrix: Array) -> Array:
    return matrix / lengths(matrix)


def upright(profiles: Array) -> Array:
    """+1 or -1 for each column: the sign that puts most of its square above zero."""
    return np.where(np.vecdot(profiles.T, np.abs(profiles.T)) < 0, -1.0, 1.0)


def congruence(left: Array, right: Array) -> Array:
    """Tucker's congruence, the cosine, of every column of `left` with every one of `right`."""
    return unit_columns(left).T @ unit_columns(right)
