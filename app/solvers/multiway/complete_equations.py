"""The Gauss-Newton step for an array without missing cells or bounds on its profiles.

The two profile ways then feel each other only through the n x n products of a step with the
profiles. Solving for those 2 n² numbers first makes the cost independent of the ways' lengths.
"""

from functools import cache

import numpy as np
from scipy.linalg.lapack import dgesv

from app.solvers.multiway.objective import Point
from app.solvers.types import Array


class CompleteEquations:
    def __init__(self, point: Point) -> None:
        self.point, count = point, point.first.shape[1]
        self.grams = np.array(point.profile_grams)
        self.blocks = self.grams[::-1] * point.score_gram
        first, second = point.pulls()
        self.descent = first - point.first @ self.blocks[0], second - point.second @ self.blocks[1]
        self.right = np.array([self.descent[0].T @ point.first, self.descent[1].T @ point.second])
        self.damping_scale = point.damping_scale()

        # coupling takes both ways' products to the force they put on each way.
        opposite = self.grams[::-1].reshape(2, -1)
        effect = point.score_effect()[:, None]
        self.coupling = (-opposite[:, :, None, None] * (effect * opposite)).reshape(
            2 * count**2, -1
        )
        rows, columns, pairs = _transposed_pairs(count)
        self.coupling[rows, columns] += point.score_gram.ravel()[pairs]

    def step(self, damping: float) -> tuple[Array, Array, float] | None:
        """The steps of both ways and the fall in loss they promise; None if singular."""
        size, grams = len(self.coupling), self.grams
        inverses = np.linalg.inv(self.blocks + damping * self.damping_scale)
        response = inverses[:, :, None, :, None] * grams[:, None, :, None, :]
        system = response.reshape(2, size // 2, -1) @ self.coupling.reshape(2, -1, size)
        system.ravel()[:: size + 1] += 1
        *_, products, failed = dgesv(system.reshape(size, size), (inverses @ self.right).ravel())
        forces = (self.coupling @ products).reshape(grams.shape)
        first = (self.descent[0] - self.point.first @ forces[0].T) @ inverses[0]
        second = (self.descent[1] - self.point.second @ forces[1].T) @ inverses[1]
        promised = float(np.vdot(first, self.descent[0]) + np.vdot(second, self.descent[1]))
        return None if failed or not promised >= 0 else (first, second, promised)


@cache
def _transposed_pairs(count: int) -> tuple[Array, Array, Array]:
    """Where product (n, m) of one way meets product (m, n) of the other."""
    pairs = np.arange(count**2)
    transposed = pairs.reshape(count, count).T.ravel()
    return (
        np.r_[pairs, pairs + count**2],
        np.r_[transposed + count**2, transposed],
        np.r_[pairs, pairs],
    )
