"""The Gauss-Newton step for an array without missing cells or constraints on its profiles.

The profile ways then feel each other only through the n x n products of a step with the
profiles. Solving for those first, n² to a way, makes the cost independent of the ways' lengths.
Where a few cells are missing they count as observed in the matrix, which only shortens the steps.
"""

from collections.abc import Sequence
from functools import cache
from itertools import permutations

import numpy as np
from scipy.linalg.lapack import dgesv

from app.solvers.multiway.objective import Point, way_grams
from app.solvers.multiway.trilinear import other_grams
from app.solvers.types import Array


class CompleteEquations:
    def __init__(self, point: Point) -> None:
        self.profiles, grams, score_gram = point.profiles, point.profile_grams, point.score_gram
        ways, count = len(grams), len(score_gram)
        self.grams = np.array(grams)
        opposite = np.array([other_grams(grams, way) for way in range(ways)])
        self.blocks = opposite * score_gram
        self.descents = [
            pull - self.profiles[way] @ self.blocks[way]
            if point.data.complete
            else pull - _fitted(point, way)
            for way, pull in enumerate(point.pulls())
        ]
        self.damping_scale = point.damping_scale()

        # coupling takes all ways' products to the force they put on each way.
        opposite = opposite.reshape(ways, -1)
        effect = point.score_effect(opposite[0].reshape(count, -1) * grams[0])[:, None]
        self.coupling = (-opposite[:, :, None, None] * (effect * opposite)).reshape(
            opposite.size, -1
        )
        meetings, third_ways, lengths = _meetings(ways, count)
        self.coupling.ravel()[meetings] += self.grams[third_ways].prod(axis=1) * score_gram
        # A profile's length changes nothing, and left free it would make the system singular.
        self.coupling.ravel()[lengths] += score_gram.diagonal()

    def step(self, damping: float) -> tuple[list[Array], float] | None:
        """The step of each way and the fall in loss they promise; None if singular."""
        if (steps := self.solve(damping, self.descents)) is None:
            return None
        promised = float(sum(map(np.vdot, steps, self.descents)))
        return (steps, promised) if promised >= 0 else None

    def solve(self, damping: float, rights: Sequence[Array]) -> list[Array] | None:
        """For right-hand sides of (points, n) or (z, points, n) in each way; None if singular."""
        size, grams, ways = len(self.coupling), self.grams, range(len(rights))
        inverses = np.linalg.inv(self.blocks + damping * self.damping_scale)
        response = inverses[:, :, None, :, None] * grams[:, None, :, None, :]
        system = response.reshape(len(ways), grams[0].size, -1) @ self.coupling.reshape(
            len(ways), -1, size
        )
        system.ravel()[:: size + 1] += 1
        pulled = np.array([rights[way].mT @ self.profiles[way] for way in ways])
        right = inverses @ pulled.swapaxes(0, -3)
        *_, products, failed = dgesv(system.reshape(size, size), right.reshape(-1, size).T)
        if failed:
            return None
        forces = (products.T @ self.coupling.T).reshape(right.shape).swapaxes(0, -3).mT
        return [(rights[way] - self.profiles[way] @ forces[way]) @ inverses[way] for way in ways]


def _fitted(point: Point, way: int) -> Array:
    blocks = way_grams(point.data, point.profiles, way) * point.score_gram
    return np.vecdot(blocks, point.profiles[way][:, None])


@cache
def _meetings(ways: int, count: int) -> tuple[Array, Array, Array]:
    """For each ordered pair of ways: where in the flat coupling product (n, m) of one meets
    product (m, n) of the other, and which ways are neither. Then where each profile's product with
    itself is on the diagonal."""
    products = np.arange(ways * count**2).reshape(ways, count, count)
    pairs = list(permutations(range(ways), 2))
    return (
        np.array([products[one] * products.size + products[other].T for one, other in pairs]),
        np.array([[way for way in range(ways) if way not in pair] for pair in pairs], np.intp),
        products.diagonal(0, 1, 2) * (products.size + 1),
    )
