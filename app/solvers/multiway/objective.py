"""The least-squares loss of a multilinear model over the observed cells. Nothing is imputed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from app.solvers.columns import outer_rows, unit_columns
from app.solvers.least_squares import nonnegative_rows, restricted, restricted_inverse, solve_rows
from app.solvers.multiway.observations import Observations
from app.solvers.multiway.shapes import Shape
from app.solvers.multiway.trilinear import Factors, Profiles, along, patterns, weighted_grams
from app.solvers.types import Array, Mask


@dataclass(frozen=True)
class Constraints:
    nonnegative_profiles: bool = False
    nonnegative_scores: bool = False
    present: Mask | None = None
    """(samples, components): False holds that score at zero."""
    shapes: Mapping[int, Shape] = field(default_factory=dict)
    """By the position of a profile way."""

    @property
    def bind(self) -> bool:
        return self.on_profiles or self.nonnegative_scores or self.present is not None

    @property
    def on_profiles(self) -> bool:
        return self.nonnegative_profiles or bool(self.shapes)

    def bounds(self, way: int) -> bool:
        """Whether a way's profiles stay at or above zero."""
        return self.nonnegative_profiles or (way in self.shapes and self.shapes[way].unimodal)

    def clipped(self, profiles: Profiles) -> Profiles:
        return [np.maximum(p, 0) if self.bounds(way) else p for way, p in enumerate(profiles)]


UNCONSTRAINED = Constraints()


class Point:
    """Profiles of unit length, with the scores that are best for them."""

    def __init__(
        self,
        data: Observations,
        constraints: Constraints,
        profiles: Profiles,
        guess: Array | None = None,
    ) -> None:
        self.data, self.constraints = data, constraints
        self.profiles = [unit_columns(each) for each in profiles]
        self.patterns = patterns(*self.profiles)
        count = len(self.patterns)
        self.profile_grams = [each.T @ each for each in self.profiles]
        if data.complete:
            self.shared_gram = reduce(np.multiply, self.profile_grams)
        else:
            self.shared_gram = self.patterns * data.weights.ravel() @ self.patterns.T
        self.gram = self.shared_gram
        """The Gram matrix of the patterns; one for each sample where their masks differ."""
        if data.holes is not None:
            lacking = data.holes @ outer_rows(self.patterns.T)
            # The ridge goes on first: for a sample with few cells, rounding is all that is left.
            self.gram = restricted(self.gram, None) - lacking.reshape(-1, count, count)
        right = data.unfolded @ self.patterns.T
        self.free = constraints.present
        if constraints.nonnegative_scores:
            self.scores = nonnegative_rows(self.gram, right, guess=guess, free=self.free)
            self.free = self.scores > 0
        else:
            self.scores = solve_rows(self.gram, right, self.free)
        self.score_gram = self.scores.T @ self.scores
        if data.holes is None:
            fitted = np.vdot(self.score_gram, self.gram)
        else:
            fitted = np.vdot(outer_rows(self.scores), self.gram)
        self.loss = max(data.total - float(2 * np.vdot(self.scores, right) - fitted), 0.0)
        for way, shape in constraints.shapes.items():
            self.loss += shape.cost(self.profiles[way])

    @property
    def factors(self) -> Factors:
        return Factors(self.scores, self.profiles)

    def moved_to(self, profiles: Profiles) -> "Point":
        return Point(self.data, self.constraints, profiles, self.scores)

    def damping_scale(self) -> Array:
        """Damps a faint component less than a strong one, but more than in proportion."""
        sizes = self.score_gram.diagonal()
        return np.diag(np.sqrt(sizes) * np.sqrt(sizes.max()) + (1e-14 * self.data.total + 1e-200))

    def score_effect(self, gram: Array) -> Array:
        """(n², n²): how much of a change in the patterns' products, `gram`, the scores take up."""
        count, inverse = len(self.score_gram), restricted_inverse(gram, self.free)
        if inverse.ndim == 2:
            effect = self.score_gram[:, None, :, None] * inverse[:, None]
        else:
            effect = outer_rows(self.scores).T @ inverse.reshape(len(inverse), -1)
            effect = effect.reshape((count,) * 4).transpose(0, 2, 1, 3)
        return effect.reshape(count**2, -1)

    def pulls(self) -> list[Array]:
        """The right-hand sides of the least-squares problem of each profile way."""
        data = self.contracted()
        return [along(data, self.profiles, way) for way in range(len(self.profiles))]

    def contracted(self) -> Array:
        """The data summed over samples with each component's scores: (n, *ways).

        Holes take the model's value, which leaves them no residual and so no influence.
        """
        summed = self.scores.T @ self.data.unfolded
        if self.data.holes is not None:
            count = len(summed)
            lacking = (self.data.holes.T @ outer_rows(self.scores)).reshape(-1, count, count)
            summed += np.einsum("pnm,mp->np", lacking, self.patterns)
        return summed.reshape(-1, *self.data.weights.shape)

    def swept(self) -> "Point":
        """The point after one pass of alternating least squares."""
        data, profiles, constraints = self.contracted(), list(self.profiles), self.constraints
        for way, own in enumerate(self.profiles):
            grams = way_grams(self.data, profiles, way) * self.score_gram
            right, bounded = along(data, profiles, way), constraints.bounds(way)
            if way in constraints.shapes:
                solved = constraints.shapes[way].improved(own, grams, right, bounded=bounded)
            elif bounded:
                solved = nonnegative_rows(grams, right, guess=own)
            else:
                solved = solve_rows(grams, right)
            # A component that vanished keeps its profile, so that it can come back.
            profiles[way] = np.where(solved.any(axis=0), solved, own)
        return self.moved_to(profiles)


def way_grams(data: Observations, profiles: Profiles, way: int) -> Array:
    """The Gram matrix of the other ways' patterns; one for each point where cells are missing."""
    if not data.complete:
        return weighted_grams(data.weights, profiles, way)
    return reduce(np.multiply, [each.T @ each for at, each in enumerate(profiles) if at != way])
