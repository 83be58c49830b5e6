"""The Gauss-Newton equations for the profiles of a multilinear model, with the scores eliminated.

The scores are always the best for the current profiles (variable projection), so they enter
through an (n², n²) matrix however many samples there are. The longest profile way is block
diagonal, or banded where it has a shape, and is eliminated too. Cells that single samples lack
count as observed here, which only shortens the steps.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf

from app.solvers.multiway.elimination import BandFactor, BlockFactor
from app.solvers.multiway.objective import Constraints, Point
from app.solvers.multiway.trilinear import weighted_grams
from app.solvers.types import Array


class _Way:
    """One profile way's part of the normal equations."""

    def __init__(self, point: Point, index: int, right: Array, constraints: Constraints) -> None:
        self.index, self.profiles = index, point.profiles[index]
        profiles, shape = self.profiles, constraints.shapes.get(index)
        grams = weighted_grams(point.data.weights, point.profiles, index)
        self.blocks = grams * point.score_gram
        self.descent = right - (self.blocks @ profiles[:, :, None])[:, :, 0]
        self.overlap = (grams * profiles[:, None, :]).transpose(1, 0, 2)
        """[n, i, m]: how moving point i of profile n changes its product with pattern m."""
        self.stiffness = self.free = None
        if shape:
            self.descent -= shape.slope(profiles)
            self.stiffness = shape.stiffness(profiles, point.score_gram.diagonal())
        if constraints.bounds(index):
            # A point that rose alone from a flat tail would be a second peak.
            self.free = profiles > 0
            if not (shape and shape.unimodal):
                self.free |= self.descent > 0
            self.descent = self.descent * self.free

    def coupling(self, directions: Array) -> Array:
        """(points, n, z) for directions (n, n, z) in the space of pattern products."""
        return (self.overlap @ directions).transpose(1, 0, 2)

    def add_to(self, matrix: Array, damped: Array) -> None:
        """Adds the way's own (points x n, points x n) block, as far as it is above the diagonal."""
        points, count = np.arange(len(self.profiles)), len(damped)
        by_point = matrix.reshape(len(points), count, len(points), count)
        by_point[points, :, points, :] += self.blocks + damped
        if self.stiffness is not None:
            for band, entries in enumerate(self.stiffness):
                rows = np.arange(len(matrix) - band * count)
                matrix[rows, rows + band * count] += entries.ravel()[rows]

    def factor(self, damped: Array) -> BlockFactor | BandFactor:
        if self.stiffness is None:
            return BlockFactor(self.blocks + damped, self.free)
        return BandFactor(self.blocks + damped, self.free, self.stiffness)


def _crossing(point: Point, one: _Way, other: _Way, out: Array | None = None) -> Array:
    """How two ways are coupled: (the points of one, n, the points of the other x n)."""
    shared = weighted_grams(point.data.weights, point.profiles, one.index, other.index)
    seen = shared.swapaxes(1, 2) * one.profiles[:, None, None, :]
    crossed = other.profiles.T[:, :, None] * point.score_gram[:, None, :]
    size = other.profiles.size
    return np.multiply(seen.reshape(len(seen), -1, size), crossed.reshape(-1, size), out=out)


class NormalEquations:
    """The Gauss-Newton equations for all profile ways at a point."""

    def __init__(self, point: Point, constraints: Constraints) -> None:
        count = len(point.score_gram)
        self.ways = [_Way(point, at, pull, constraints) for at, pull in enumerate(point.pulls())]
        *short, self.long = sorted(self.ways, key=lambda way: len(way.profiles))
        ends = np.cumsum([way.profiles.size for way in short]).tolist()
        self.short = list(zip(short, map(slice, [0, *ends], ends), strict=True))
        """The ways that are kept, each with its place among the unknowns."""
        self.kept, self.damping_scale = ends[-1], point.damping_scale()

        # The scores' effect is root @ root.T; its columns become n² extra unknowns.
        effect = point.score_effect(point.shared_gram)
        effect.flat[:: count**2 + 1] += 1e-13 * effect.diagonal() + 1e-150
        root = dpotrf(effect, lower=True)[0].reshape(count, count, -1)

        # border[j, m] couples point j of long profile m with the short ways, with the extra
        # unknowns and, last, with the descent direction.
        self.border = np.empty((len(self.long.profiles), count, self.kept + count**2 + 1))
        self.border[:, :, self.kept : -1] = self.long.coupling(root)
        self.border[:, :, -1] = self.long.descent
        self.couplings = []
        for way, place in self.short:
            _crossing(point, self.long, way, out=self.border[:, :, place])
            self.couplings.append(
                (place, slice(self.kept, self.kept + count**2), way.coupling(root))
            )
        for (one, rows), (other, columns) in combinations(self.short, 2):
            self.couplings.append((rows, columns, _crossing(point, one, other)))

    def step(self, damping: float) -> tuple[list[Array], float] | None:
        """The step of each way and the fall in loss they promise; None if singular."""
        descents = [way.descent for way in self.ways]
        if (solved := self._solve(damping, self.border, [d[:, :, None] for d in descents])) is None:
            return None
        steps = [each[:, :, 0] for each in solved]
        return steps, float(sum(map(np.vdot, steps, descents)))

    def solve(self, damping: float, rights: Sequence[Array]) -> list[Array] | None:
        """For z right-hand sides, (z, points, n) in each way; None if singular."""
        rights = [each.transpose(1, 2, 0) for each in rights]
        border = np.concatenate([self.border[:, :, :-1], rights[self.long.index]], axis=2)
        steps = self._solve(damping, border, rights)
        return steps and [each.transpose(2, 0, 1) for each in steps]

    def _solve(self, damping: float, border: Array, rights: Sequence[Array]) -> list[Array] | None:
        size, damped = self.border.shape[2] - 1, damping * self.damping_scale
        try:
            factor = self.long.factor(damped)
        except np.linalg.LinAlgError:
            return None
        whitened = factor.forward(border).reshape(-1, border.shape[2])
        system = whitened.T @ whitened
        np.negative(system, out=system)
        extra = np.arange(self.kept, size)
        system[extra, extra] += 1
        for rows, columns, coupling in self.couplings:
            system[rows, columns] += coupling.reshape(-1, coupling.shape[2])
        for way, place in self.short:
            way.add_to(system[place, place], damped)
            system[place, size:] += rights[way.index].reshape(way.profiles.size, -1)
            if way.free is not None:
                held = place.start + np.flatnonzero(~way.free)
                system[held] = system[:, held] = 0
                system[held, held] = 1
        _, solution, failed = dposv(system[:size, :size], system[:size, size:])
        if failed:
            return None
        steps = {w.index: solution[place].reshape(*w.profiles.shape, -1) for w, place in self.short}
        remainder = whitened[:, size:] - whitened[:, :size] @ solution
        steps[self.long.index] = factor.backward(remainder.reshape(*self.long.profiles.shape, -1))
        return [steps[way.index] for way in self.ways]
