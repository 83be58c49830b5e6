"""One EEM as expected signal plus bilinear interferents, by least squares over its seen cells.

Given the interferents' profiles along one way, the scores and the other profiles follow linearly.
So only those are searched, by damped Gauss-Newton steps. That way should be the shorter, and
comes last in every array here.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.columns import outer_rows
from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.types import Array

_TOLERANCE = 1e-5
_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-5, 1e-12, 1e6


@dataclass(frozen=True)
class Problem:
    stack: Array
    """(long, short, 1 + directions): the centred EEM and then the basis; zero where missing."""
    weights: Array
    """(long, short): one, or about zero where missing."""
    restraint: float
    """The penalty on the squared scores. An analyte is itself bilinear, so without one an
    interferent could cancel any amount of it."""


class Separation:
    """The best fit with the given profiles, (short, interferents)."""

    def __init__(self, problem: Problem, profiles: Array) -> None:
        self.problem, self.profiles = problem, np.linalg.qr(profiles)[0]
        weights = problem.weights[:, :, None]
        self._weighted = weights * self.profiles
        grams = self.profiles.T @ self._weighted
        self._solver = np.linalg.inv(grams) @ self._weighted.swapaxes(1, 2)
        taken = self._solver @ problem.stack
        left = problem.stack - self.profiles @ taken
        self._left = weights * left
        gram = self._left.reshape(weights.size, -1).T @ left.reshape(weights.size, -1)
        self._gram = gram[1:, 1:]
        restrained = self._gram + problem.restraint * np.eye(len(self._gram))
        self.scores = _solve(restrained, gram[1:, :1], _LEAST_DAMPING)[:, 0]
        mixture = np.r_[1, -self.scores]
        self.amounts = taken @ mixture
        """(long, interferents)"""
        self.residual = self._left @ mixture
        penalty = problem.restraint * self.scores @ self.scores
        self.loss = float(np.vdot(self.residual, left @ mixture) + penalty)

    def equations(self, restraint: float) -> Array:
        """The Gauss-Newton matrix of the scores and then the flattened profiles."""
        (short, count), scores = self.profiles.shape, len(self.scores)
        pairs = outer_rows(self.amounts)
        own = -pairs.T @ (self._weighted @ self._solver).reshape(len(pairs), -1)
        own[:, :: short + 1] += pairs.T @ self.problem.weights
        # Mixing the profiles changes nothing, so such steps are held back.
        own += np.outer(pairs.sum(axis=0), self.profiles @ self.profiles.T)
        cross = self._along_profiles(np.moveaxis(self._left[:, :, 1:], 2, 0))
        matrix = np.empty((scores + short * count,) * 2)
        matrix[:scores, :scores] = self._gram + restraint * np.eye(scores)
        matrix[:scores, scores:], matrix[scores:, :scores] = cross, cross.T
        own = own.reshape(count, count, short, short).transpose(2, 0, 3, 1)
        matrix[scores:, scores:] = own.reshape(short * count, short * count)
        return matrix

    def stepped(self, equations: Array, damping: float) -> "Separation":
        pull = np.r_[np.zeros(len(self.scores)), self._along_profiles(self.residual[None])[0]]
        step = _solve(equations, pull[:, None], damping)[len(self.scores) :]
        return Separation(self.problem, self.profiles + step.reshape(self.profiles.shape))

    def net_signals(self, on_scores: Array, on_residual: Array) -> Array:
        """How linear functions of the scores, (functions, directions), and of the residual,
        (functions, long, short), respond to each cell of the EEM."""
        basis, count = self.problem.stack[:, :, 1:], len(self.scores)
        direct = on_residual - np.einsum("lus,flu->fls", self._solver, on_residual @ self.profiles)
        pulls = np.hstack([on_scores - np.tensordot(direct, basis), -self._along_profiles(direct)])
        steps = _solve(self.equations(restraint=0), pulls.T, _LEAST_DAMPING).T
        moved = self.amounts @ steps[:, count:].reshape(len(steps), *self.profiles.shape).mT
        moved -= np.einsum("lus,fls->flu", self._solver, moved) @ self.profiles.T
        through_scores = np.moveaxis(self._left[:, :, 1:] @ steps[:, :count].T, 2, 0)
        return direct + through_scores + self.problem.weights * moved

    def _along_profiles(self, landscapes: Array) -> Array:
        return (landscapes.mT @ self.amounts).reshape(len(landscapes), -1)


@dataclass(frozen=True)
class Settled:
    separation: Separation
    converged: bool


def settle(start: Separation, max_iterations: int) -> Settled:
    """Descends to the nearest minimum."""
    best, damping, eem = start, _FIRST_DAMPING, start.problem.stack[:, :, 0]
    rounding = EXACT * float(np.vdot(eem, eem))
    for _ in range(max_iterations):
        if not best.profiles.size or best.loss <= rounding:
            return Settled(best, converged=True)
        equations, enough = (
            best.equations(best.problem.restraint),
            _TOLERANCE * best.loss + rounding,
        )
        while (trial := best.stepped(equations, damping)).loss > best.loss:
            if (damping := 30 * damping) > _MOST_DAMPING:
                return Settled(best, converged=True)
        if best.loss - trial.loss <= enough:
            return Settled(trial, converged=True)
        best, damping = trial, max(damping / 10, _LEAST_DAMPING)
    return Settled(best, converged=False)


def _solve(matrix: Array, right: Array, damping: float) -> Array:
    """With each unknown on its own scale, so that the damping holds in any units."""
    scale = np.sqrt(np.abs(matrix.diagonal()))[:, None] + 1e-140
    scaled = matrix / scale / scale.T + damping * np.eye(len(matrix))
    return np.linalg.solve(scaled, right / scale) / scale
