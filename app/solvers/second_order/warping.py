"""Moving and widening the standards' bands, as a drifting monochromator or another solvent does,
and how a fit of standards and unknowns responds to that."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import CubicSpline

from app.solvers.least_squares import solve_rows
from app.solvers.multiway.objective import Point
from app.solvers.multiway.trilinear import Profiles, patterns
from app.solvers.second_order.influence import profile_steps
from app.solvers.types import Array


class Warps:
    """A shift and a widening of each expected component along each smooth way. Their `amounts`
    are in one vector, each as the change that it makes to a profile of unit length."""

    def __init__(self, point: Point, stored: Profiles, standards: int) -> None:
        self._stored, self._rows = stored, slice(standards)
        self._ways = np.flatnonzero(point.data.slow_waves).tolist()
        self._sizes = np.array([np.linalg.norm(_slopes(stored[w]), axis=1) for w in self._ways])
        self._sizes += 1e-12
        basis = patterns(*stored) * point.data.seen.ravel()
        self._scores = solve_rows(basis @ basis.T, point.data.unfolded[self._rows] @ basis.T)
        self.count = self._sizes.size

    def moves(self, amounts: Array) -> Array:
        """(ways, 2, components): the shift in points, and the logarithm of the widening."""
        return amounts.reshape(self._sizes.shape) / self._sizes

    def size(self, amounts: Array) -> float:
        """How much the component that changes most does so."""
        return float(np.linalg.norm(amounts.reshape(-1, self._sizes.shape[2]), axis=0).max())

    def profiles(self, amounts: Array) -> Profiles:
        found = list(self._stored)
        for way, moves in zip(self._ways, self.moves(amounts), strict=True):
            found[way] = np.transpose(list(map(_warped, found[way].T, *moves)))
        return found

    def applied(self, point: Point, profiles: Profiles) -> Point:
        """The point among standards that have those profiles in place of the stored ones."""
        return _changed(point, self._scores @ (patterns(*profiles) - patterns(*self._stored)))

    def response(self, point: Point, profiles: Profiles) -> "Response":
        """Of a fit to standards that have those profiles."""
        slopes = [
            patterns(*profiles[:way], each, *profiles[way + 1 :])
            for way in self._ways
            for each in _slopes(profiles[way])
        ]
        directions = np.vstack(slopes) / self._sizes.reshape(-1, 1)
        loads, seen = np.tile(self._scores.T, (len(slopes), 1)), point.data.seen.ravel()
        # The standards' scores take up a part of each direction, and the profiles another.
        expected, scores = point.patterns[: self._scores.shape[1]] * seen, point.scores[self._rows]
        left = directions * seen
        left -= solve_rows(expected @ expected.T, left @ expected.T) @ expected
        rights = [
            _along_each(left, point.profiles, way) * (loads @ scores)[:, None]
            for way in range(len(profiles))
        ]
        steps = profile_steps(point, rights)
        followed = sum(
            np.tensordot(*pair, axes=((1, 2),) * 2) for pair in zip(rights, steps, strict=True)
        )
        residual = point.data.unfolded[self._rows] - scores @ point.patterns
        pull, curvature = -np.vecdot(loads @ residual, left), (loads @ loads.T) * (left @ left.T)
        return Response(point, loads, directions, steps, pull, curvature - followed)


@dataclass(frozen=True)
class Response:
    """Amounts x lower the loss by 2 x'pull - x'curvature x."""

    point: Point
    loads: Array
    directions: Array
    """A unit of an amount adds its load times its direction to the standards."""
    steps: list[Array]
    pull: Array
    curvature: Array

    def nudged(self, size: float) -> Iterator[Point]:
        """The fit with a little more of each amount in turn."""
        for load, direction, *steps in zip(self.loads, self.directions, *self.steps, strict=True):
            point = _changed(self.point, size * np.outer(load, direction))
            yield point.moved_to([p + size * s for p, s in zip(point.profiles, steps, strict=True)])


def _along_each(landscapes: Array, profiles: Profiles, way: int) -> Array:
    """(landscapes, points, n): each summed with every component's profiles of the other ways."""
    turned = np.moveaxis(landscapes.reshape(-1, *map(len, profiles)), way + 1, 1)
    others = patterns(*profiles[:way], *profiles[way + 1 :])
    return turned.reshape(*turned.shape[:2], -1) @ others.T


def _changed(point: Point, change: Array) -> Point:
    unfolded = point.data.unfolded.copy()
    unfolded[: len(change)] += change * point.data.seen.ravel()
    data = replace(point.data, unfolded=unfolded, total=float(np.vdot(unfolded, unfolded)))
    return Point(data, point.constraints, point.profiles)


def _slopes(profiles: Array) -> Array:
    """(2, points, n): how each profile changes with its shift and with its widening."""
    slopes = np.gradient(profiles, axis=0)
    return np.array([-slopes, -slopes * _from_centre(profiles) - profiles / 2])


def _warped(profile: Array, shift: float, widening: float) -> Array:
    """The band keeps its length, which is halfway between keeping its height and its area."""
    points, offsets = np.arange(len(profile)), _from_centre(profile[:, None])[:, 0]
    source = points - shift + offsets * np.expm1(-widening)
    inside = np.clip(source, 0, points[-1])
    beyond = (source - inside) * np.interp(inside, points, np.gradient(profile))
    return (CubicSpline(points, profile)(inside) + beyond) * np.exp(-widening / 2)


def _from_centre(profiles: Array) -> Array:
    points, squares = np.arange(len(profiles)), profiles**2 + 1e-300
    return points[:, None] - points @ squares / squares.sum(axis=0)
