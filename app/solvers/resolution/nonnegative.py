"""Non-negative least squares for many rows that share one small Gram matrix.

Each set of positive variables has a matrix that takes a right side to those variables and to the
slopes of the others. With few variables all can be tabulated, and a row is then one look-up.
"""

from functools import cache

import numpy as np

from app.solvers.least_squares import nonnegative_rows, restricted_inverse
from app.solvers.types import Array, Mask

_MOST_TABULATED = 7
_EXCHANGES = 4  # rows that need more may be cycling, and go to the solver that cannot


@cache
def _sets(size: int) -> tuple[Array, Mask, Array]:
    """Each variable's bit, the members of every set, and the identity."""
    bits = 2 ** np.arange(size)
    return bits.astype(float), np.arange(2**size)[:, None] & bits > 0, np.eye(size)


def shared_nonnegative(gram: Array, right: Array, guess: Array, free: Mask | None = None) -> Array:
    """As `nonnegative_rows`, and quickest when `guess` has the solution's zeros."""
    if len(gram) > _MOST_TABULATED:
        return nonnegative_rows(gram, right, guess=guess, free=free)
    bits, members, identity = _sets(len(gram))
    inverses = restricted_inverse(gram, members)
    table = np.where(members[:, :, None], inverses, gram @ inverses - identity)

    def number(marked: Mask, rows: Array | slice) -> Array:
        return ((marked if free is None else marked & free[rows]) @ bits).astype(np.intp)

    sets = number(guess > 0, slice(None))
    solution = np.einsum("rij,rj->ri", table.take(sets, axis=0), right)
    faults = number(solution < 0, slice(None))
    rows = faults.nonzero()[0]
    faults = faults[rows]
    for _ in range(_EXCHANGES):
        if not rows.size:
            break
        sets[rows] = changed = sets[rows] ^ faults
        solution[rows] = trial = np.einsum("rij,rj->ri", table[changed], right[rows])
        faults = number(trial < 0, rows)
        rows, faults = rows[faults > 0], faults[faults > 0]
    solution *= members.take(sets, axis=0)
    if rows.size:
        allowed = None if free is None else free[rows]
        solution[rows] = nonnegative_rows(gram, right[rows], guess=solution[rows], free=allowed)
    return solution
