"""Damped Gauss-Newton descent to the nearest least-squares multilinear fit."""

from dataclasses import dataclass

import numpy as np

from app.solvers.multiway.complete_equations import CompleteEquations
from app.solvers.multiway.normal_equations import NormalEquations
from app.solvers.multiway.objective import Point
from app.solvers.types import Progress, no_progress

_FIRST_DAMPING = 1e-6
_LEAST_DAMPING = 1e-11
_MOST_DAMPING = 1e6
_SMALL_STEP = 300.0  # times the fall in loss that is negligible
EXACT = 1e-14  # a change this small a share of the data is rounding error


@dataclass(frozen=True)
class Descent:
    point: Point
    iterations: int
    converged: bool


def negligible(point: Point, tolerance: float) -> float:
    """The fall in loss that is not worth another step."""
    return tolerance * point.loss + EXACT * point.data.total


def descend(
    start: Point, *, tolerance: float, max_iterations: int, progress: Progress = no_progress
) -> Descent:
    point, damping, iterations, converged = start, _FIRST_DAMPING, 0, False
    gain = 0.0
    while not converged and iterations < max_iterations:
        iterations += 1
        progress(iterations / max_iterations)
        enough, loss, before, earlier_gain = negligible(point, tolerance), point.loss, damping, gain
        point, damping, converged = _improve(point, damping, enough)
        gain = loss - point.loss
        # A small step that kept its promise leaves less than its share of the one before.
        if damping < 0.2 * before <= _FIRST_DAMPING and gain < _SMALL_STEP * enough:
            converged |= gain * gain < 0.2 * enough * earlier_gain
    return Descent(point, iterations, converged)


def _improve(point: Point, damping: float, enough: float) -> tuple[Point, float, bool]:
    """A better point, the damping to go on with, and whether less than `enough` is left."""
    if point.loss <= enough:
        return point, damping, True
    constraints = point.constraints
    bounded = constraints.on_profiles and any(map(constraints.bounds, range(len(point.profiles))))
    is_plain = (point.data.complete or point.data.nearly_complete) and not constraints.on_profiles
    equations = CompleteEquations(point) if is_plain else NormalEquations(point, constraints)
    growth = 10.0
    while damping < _MOST_DAMPING:
        if (step := equations.step(damping)) is not None:
            moved, promised = list(map(np.add, point.profiles, step[0])), step[1]
            if promised <= enough and not bounded:
                return point, damping, True
            trial = point.moved_to(constraints.clipped(moved) if bounded else moved)
            if bounded or trial.loss > point.loss - 0.25 * promised:
                trial = trial.swept()  # follows a curved valley, and mends what clipping broke
            gain = point.loss - trial.loss
            if max(gain, promised) <= enough:
                return trial if gain > 0 else point, damping, True
            if gain > 0:
                damping *= 0.1 if gain > 0.6 * promised else 0.5 if gain > 0.2 * promised else 2
                return trial, max(damping, _LEAST_DAMPING), False
        damping, growth = damping * growth, growth * 2
    return point, damping, True
