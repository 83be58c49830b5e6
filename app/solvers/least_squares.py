"""Many small least-squares problems at once, from their normal equations.

Row r minimises x'Gx - 2 x'b for `gram` G, (rows, n, n) or one shared (n, n), and `right` b,
(rows, n).
"""

from functools import cache

import numpy as np
from scipy.linalg.lapack import dgesv

from app.solvers.types import Array, Mask

_RIDGE = 1e-13  # relative; keeps a vanished or repeated component from raising an error
_TINY = 1e-150
_FULL_EXCHANGES = 3


@cache
def _constants(size: int) -> tuple[Array, Array, Array]:
    identity = np.eye(size)
    return identity, 1 + _RIDGE * identity, _TINY * identity


def restricted(gram: Array, free: Mask | None) -> Array:
    """`gram` made invertible, with the variables that are not `free` cut loose from the rest."""
    identity, ridge, floor = _constants(gram.shape[-1])
    if free is not None:
        ridge = ridge * np.maximum(free[..., :, None] & free[..., None, :], identity)
    return gram * ridge + floor


def restricted_inverse(gram: Array, free: Mask | None) -> Array:
    """The inverse over the `free` variables, and zero for the others."""
    if free is None and gram.ndim == 2:
        return dgesv(restricted(gram, None), _constants(len(gram))[0])[2]  # a third of inv's time
    inverse = np.linalg.inv(restricted(gram, free))
    return inverse if free is None else inverse * free[..., None]


def solve_rows(gram: Array, right: Array, free: Mask | None = None) -> Array:
    """The solutions, with the variables that are not `free` held at zero."""
    if free is None and gram.ndim == 2:
        return right @ restricted_inverse(gram, None)
    right = right if free is None else right * free
    return np.linalg.solve(restricted(gram, free), right[..., None])[..., 0]


def nonnegative_rows(
    gram: Array, right: Array, *, guess: Array | None = None, free: Mask | None = None
) -> Array:
    """The non-negative solutions, by block principal pivoting from the zeros of `guess`.

    Kim and Park, SIAM J. Sci. Comput. 33 (2011) 3261.
    """
    count, size = right.shape
    allowed = np.ones(right.shape, bool) if free is None else free
    passive = allowed & (right > 0 if guess is None else guess > 0)
    solution = np.zeros(right.shape)
    rows = np.arange(count)
    fewest, tries = np.full(count, size + 1), np.full(count, _FULL_EXCHANGES)
    slack = 1e-12 * np.abs(right).max(axis=1, keepdims=True)
    for attempt in range(20 * size):
        grams = gram if gram.ndim == 2 else gram[rows]
        solution[rows] = trial = solve_rows(grams, right[rows], passive[rows])
        slope = (grams @ trial[..., None])[..., 0] - right[rows]
        wrong = np.where(passive[rows], trial < 0, slope < -slack[rows]) & allowed[rows]
        faults = wrong.sum(axis=1)
        rows, wrong, faults = (each[faults > 0] for each in (rows, wrong, faults))
        if not rows.size:
            break
        tries[rows] = np.where(faults < fewest[rows], _FULL_EXCHANGES, tries[rows] - 1)
        fewest[rows] = np.minimum(fewest[rows], faults)
        # Exchanging every fault can cycle; exchanging only the last one cannot.
        last = size - 1 - wrong[:, ::-1].argmax(axis=1)
        passive[rows] ^= wrong & ((tries[rows] > 0)[:, None] | (np.arange(size) == last[:, None]))
        if attempt > 2 * size:
            slack *= 4  # a value and its slope both at zero leave only rounding to decide
    return np.maximum(solution, 0)
