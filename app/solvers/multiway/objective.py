"""The least-squares loss of a multilinear model over the observed cells. Nothing is imputed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from app.solvers.least_squares import nonnegative_rows, restricted, restricted_inverse, solve_rows
from app.solvers.multiway.noise import noise_levels, slow_waves
from app.solvers.multiway.shapes import Shape
from app.solvers.multiway.trilinear import (
    Factors,
    Profiles,
    along,
    outer_rows,
    patterns,
    unit_columns,
    weighted_grams,
)
from app.solvers.types import Array, Mask

# A profile point seen only where the other profile is near zero would grow without bound to fit
# noise. A faint pull towards zero in the hidden cells stops that, and vanishes with the noise.
_HIDDEN_WEIGHT = 0.03  # times the noise's share of the data
_MOST_HIDDEN_WEIGHT = 1e-4
_NEARLY = 0.9
_CELLS_AT_ONCE = 50_000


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


@dataclass(frozen=True)
class Observations:
    """An array of (samples, *ways), split into what its samples share and what not."""

    unfolded: Array
    """(samples, cells), zero where missing."""
    weights: Array
    """(*ways): one, or about zero where no sample is observed."""
    holes: csr_array | None
    """(samples, cells): the cells that a sample lacks although others have them."""
    total: float
    complete: bool

    @property
    def seen(self) -> Mask:
        return self.weights == 1

    @property
    def cells(self) -> int:
        """How many were observed."""
        lacking = 0 if self.holes is None else self.holes.nnz
        return len(self.unfolded) * int(self.seen.sum()) - lacking

    @cached_property
    def nearly_complete(self) -> bool:
        """Whether no line of cells is hidden for more than a small part."""
        return all(self.seen.mean(axis=way).min() >= _NEARLY for way in range(self.weights.ndim))

    @cached_property
    def slow_waves(self) -> tuple[int, ...]:
        """How smooth the brightest sample is along each way."""
        row = int(np.vecdot(self.unfolded, self.unfolded).argmax())
        return slow_waves(self.values(slice(row, row + 1))[0])

    def values(self, rows: slice = slice(None)) -> Array:
        """Some samples as they were given, with NaN where missing."""
        values = np.where(self.seen.ravel(), self.unfolded[rows], np.nan)
        if self.holes is not None:
            values[self.holes[rows].nonzero()] = np.nan
        return values.reshape(-1, *self.weights.shape)


def observe(values: Array, *, overwrite: bool = False) -> Observations:
    """From an array with NaN for missing cells, which `overwrite` spares a copy of."""
    unfolded = values.reshape(len(values), -1)
    weights = np.ones(values.shape[1:])
    if np.isfinite(total := float(np.vdot(unfolded, unfolded))):
        return Observations(unfolded, weights, None, total, complete=True)
    missing = np.isnan(unfolded)
    hidden = missing.all(axis=0)
    noise = np.mean(noise_levels(values[:: len(values) // 8 + 1]) ** 2)
    unfolded = unfolded if overwrite else unfolded.copy()
    unfolded[missing] = 0
    total = float(np.vdot(unfolded, unfolded))
    noise_share = noise * unfolded.size / (total + 1e-300)
    weights.ravel()[hidden] = np.clip(_HIDDEN_WEIGHT * noise_share, 1e-12, _MOST_HIDDEN_WEIGHT)
    missing &= ~hidden
    holes = csr_array(missing).astype(float) if missing.any() else None
    return Observations(unfolded, weights, holes, total, complete=False)


class Model(Protocol):
    def unfolded(self) -> tuple[Array, Array]:
        """Two matrices whose product is the model's (samples, cells)."""


def residual_blocks(
    data: Observations, model: Model, start: int = 0
) -> Iterator[tuple[slice, Array, Mask]]:
    """Some samples at a time: their rows, their residuals (zero where missing), and their masks."""
    scores, basis = model.unfolded()
    seen, shape = data.seen.ravel(), (-1, *data.weights.shape)
    step = _CELLS_AT_ONCE // seen.size + 1
    for first in range(start, len(data.unfolded), step):
        rows = slice(first, min(first + step, len(data.unfolded)))
        residual = data.unfolded[rows] - scores[rows] @ basis
        observed = np.broadcast_to(seen, residual.shape)
        if data.holes is not None:
            observed = observed & (data.holes[rows].toarray() == 0)
        if not data.complete:
            residual *= observed
        yield rows, residual.reshape(shape), observed.reshape(shape)


def residual_sum_of_squares(data: Observations, model: Model) -> float:
    return sum(float(np.vdot(block, block)) for _, block, _ in residual_blocks(data, model))


def reported_squares(data: Observations, model: Model, loss: float) -> float:
    """The same from a fit's loss, where that will do: it is a difference of large sums, and it
    counts the pull on hidden cells."""
    is_precise = data.complete and loss > 1e-6 * data.total
    return loss if is_precise else residual_sum_of_squares(data, model)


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
