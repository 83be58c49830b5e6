"""The Gauss-Newton equations for the profiles of a trilinear model, with the scores eliminated.

The scores are always the best for the current profiles (variable projection), so they enter
through an (n², n²) matrix however many samples there are. The longer profile way is block
diagonal and is eliminated too. Cells that single samples lack count as observed here, which only
shortens the steps.
"""

import numpy as np
from scipy.linalg.lapack import dposv, dpotrf

from app.solvers.least_squares import restricted
from app.solvers.multiway.objective import Point
from app.solvers.multiway.trilinear import outer_rows
from app.solvers.types import Array


class _Way:
    """One profile way's part of the normal equations."""

    def __init__(
        self, profiles: Array, grams: Array, right: Array, score_gram: Array, bounded: bool
    ) -> None:
        self.profiles = profiles
        grams = grams.reshape(-1, *score_gram.shape)
        self.blocks = grams * score_gram
        self.descent = right - (self.blocks @ profiles[:, :, None])[:, :, 0]
        self.overlap = (grams * profiles[:, None, :]).transpose(1, 0, 2)
        """[n, i, m]: how moving point i of profile n changes its product with pattern m."""
        self.free = (profiles > 0) | (self.descent > 0) if bounded else None
        if self.free is not None:
            self.descent = self.descent * self.free

    def coupling(self, directions: Array) -> Array:
        """(points, n, z) for directions (n, n, z) in the space of pattern products."""
        return (self.overlap @ directions).transpose(1, 0, 2)


class NormalEquations:
    """The Gauss-Newton equations for both profile ways at a point."""

    def __init__(self, point: Point, *, bounded: bool) -> None:
        weights, score_gram, count = point.data.weights, point.score_gram, point.first.shape[1]
        pulls = point.pulls()
        first = _Way(point.first, weights @ outer_rows(point.second), pulls[0], score_gram, bounded)
        second = _Way(
            point.second, weights.T @ outer_rows(point.first), pulls[1], score_gram, bounded
        )
        self.swapped = len(point.first) > len(point.second)
        self.short, self.long = (second, first) if self.swapped else (first, second)
        weights = weights if self.swapped else weights.T
        self.damping_scale = point.damping_scale()

        # The scores' effect is root @ root.T; its columns become n² extra unknowns.
        effect = point.score_effect()
        effect.flat[:: count**2 + 1] += 1e-13 * effect.diagonal() + 1e-150
        root = dpotrf(effect, lower=True)[0].reshape(count, count, -1)

        short, long = self.short.profiles, self.long.profiles
        self.kept = kept = short.size
        # border[j, m] couples point j of long profile m with the short way, with the extra
        # unknowns and, last, with the descent direction.
        self.border = np.empty((len(long), count, kept + count**2 + 1))
        seen = (weights[:, :, None] * long[:, None, :]).reshape(len(long), 1, kept)
        crossed = (short.T[:, :, None] * score_gram[:, None, :]).reshape(count, kept)
        np.multiply(seen, crossed, out=self.border[:, :, :kept])
        self.border[:, :, kept:-1] = self.long.coupling(root)
        self.border[:, :, -1] = self.long.descent
        self.short_coupling = self.short.coupling(root).reshape(kept, -1)

    def step(self, damping: float) -> tuple[Array, Array, float] | None:
        """The steps of both ways and the fall in loss they promise; None if singular."""
        if (steps := self.solve(damping)) is None:
            return None
        short, long = steps[0][:, :, 0], steps[1][:, :, 0]
        promised = float(np.vdot(short, self.short.descent) + np.vdot(long, self.long.descent))
        return (long, short, promised) if self.swapped else (short, long, promised)

    def solve(
        self, damping: float, right: tuple[Array, Array] | None = None
    ) -> tuple[Array, Array] | None:
        """The (short, long) steps, each (points, n, z); None if the equations are singular.

        `right` replaces the descent direction with z right-hand sides of those shapes.
        """
        short, long, kept = self.short, self.long, self.kept
        count, size = short.profiles.shape[1], self.border.shape[2] - 1
        damped = damping * self.damping_scale
        blocks, border = long.blocks + damped, self.border
        if right is not None:
            border = np.concatenate([border[:, :, :-1], right[1]], axis=2)
        try:
            whiten = np.linalg.inv(
                np.linalg.cholesky(blocks if long.free is None else restricted(blocks, long.free))
            )
        except np.linalg.LinAlgError:
            return None
        if long.free is not None:
            whiten *= long.free[:, None, :]
        whitened = (whiten @ border).reshape(-1, border.shape[2])
        system = whitened.T @ whitened
        np.negative(system, out=system)
        points = np.arange(len(short.profiles))
        by_point = system[:kept, :kept].reshape(len(points), count, len(points), count)
        by_point[points, :, points, :] += short.blocks + damped
        system[:kept, kept:size] += self.short_coupling
        extra = np.arange(kept, size)
        system[extra, extra] += 1
        system[:kept, size:] += (short.descent if right is None else right[0]).reshape(kept, -1)
        if short.free is not None:
            held = np.flatnonzero(~short.free)
            system[held] = system[:, held] = 0
            system[held, held] = 1
        _, solution, failed = dposv(system[:size, :size], system[:size, size:])
        if failed:
            return None
        remainder = whitened[:, size:] - whitened[:, :size] @ solution
        long_step = whiten.transpose(0, 2, 1) @ remainder.reshape(len(whiten), count, -1)
        return solution[:kept].reshape(len(points), count, -1), long_step
