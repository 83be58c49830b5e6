"""The Tucker model: orthonormal profiles for each way, the samples included, and a core in which
they all interact.

Cells hidden in every sample are left out of each least-squares step. Only those that single
samples lack are filled from the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular

from app.solvers.columns import outer_rows, upright
from app.solvers.least_squares import restricted, solve_rows
from app.solvers.multiway.compression import exact_leading_vectors, unfolding
from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.observations import Observations, reported_squares
from app.solvers.multiway.starts import compressed, without_holes
from app.solvers.multiway.trilinear import Profiles
from app.solvers.types import Array, Progress, no_progress

_MEMORY = 6  # earlier steps that an extrapolation draws on


@dataclass(frozen=True)
class TuckerModel:
    scores: Array
    """(samples, the first of the core's sizes)"""
    profiles: Profiles
    core: Array

    def unfolded(self) -> tuple[Array, Array]:
        return self.scores, multiplied(self.core, self.profiles).reshape(len(self.core), -1)

    def reconstruct(self) -> Array:
        return np.matmul(*self.unfolded()).reshape(-1, *map(len, self.profiles))


@dataclass(frozen=True)
class TuckerFit:
    model: TuckerModel
    residual_sum_of_squares: float
    """Over observed cells."""
    iterations: int
    converged: bool


def multiplied(values: Array, matrices: Sequence[Array], skip: int | None = None) -> Array:
    """(samples, *ways) with each way, but for one to `skip`, multiplied by its matrix."""
    for way, matrix in reversed(list(enumerate(matrices))):
        if way != skip:
            before, after = values.shape[: way + 1], values.shape[way + 2 :]
            if after:
                values = matrix @ values.reshape(*before, matrix.shape[1], -1)
            else:
                values = values.reshape(-1, matrix.shape[1]) @ matrix.T
            values = values.reshape(*before, len(matrix), *after)
    return values


def tucker(
    data: Observations,
    sizes: Sequence[int],
    *,
    tolerance: float = 1e-6,
    max_iterations: int = 500,
    guide: TuckerModel | None = None,
    progress: Progress = no_progress,
) -> TuckerFit:
    """The least-squares model with a core of `sizes`, the samples' way first. No size may exceed
    the product of the others. A `guide` is an earlier fit, which fills missing cells at the start.
    """
    # A sweep does what a second power step would.
    bases = compressed(data, max(sizes[1:]), guide, power_steps=1).bases
    start = [basis[:, :size] for basis, size in zip(bases, sizes[1:], strict=True)]
    problem = _Problem(data, sizes[0], without_holes(data, guide))
    state = _State(problem, start, problem.values.take(problem.holes))
    history: list[tuple[Array, Array]] = []
    iterations, converged = 0, False
    while not converged and iterations < max_iterations:
        iterations += 1
        progress(iterations / max_iterations)
        enough = tolerance * state.loss + EXACT * data.total
        previous, state = state, _advanced(state, history, enough)
        converged = previous.loss - state.loss <= enough
    model = _in_principal_axes(state.model)
    squares = reported_squares(data, model, state.loss)
    return TuckerFit(model, squares, iterations, converged)


class _Problem:
    def __init__(self, data: Observations, size: int, values: Array) -> None:
        self.data, self.size, self.values = data, size, values
        """Each state writes its own filling into the holes of `values`."""
        self.hides = not data.seen.all()
        self.holes = np.zeros(0, np.intp)
        if data.holes is not None:
            self.holes = np.ravel_multi_index(data.holes.nonzero(), data.holes.shape)

    def filled(self, filling: Array) -> Array:
        if filling.size:
            self.values.put(self.holes, filling)
        return self.values


class _State:
    """Profiles and a filling for the holes, with the scores and the core that are best for them."""

    def __init__(self, problem: _Problem, profiles: Profiles, filling: Array) -> None:
        self.problem, self.filling, data, size = problem, filling, problem.data, problem.size
        reduced = multiplied(problem.filled(filling), [each.T for each in profiles])
        whitened, root = reduced.reshape(len(reduced), -1), None
        if problem.hides:
            root = np.linalg.cholesky(restricted(_core_gram(data.weights, profiles), None))
            whitened = solve_triangular(root, whitened.T, lower=True, check_finite=False).T
        scores = exact_leading_vectors(whitened, size)
        core = scores.T @ whitened
        self.loss = float(data.total + filling @ filling - np.vdot(core, core))
        if root is not None:
            core = solve_triangular(root.T, core.T, check_finite=False).T
        self.model = TuckerModel(scores, profiles, core.reshape(size, *reduced.shape[1:]))

    def place(self) -> Array:
        """As one vector, in which a change of any part matters about equally."""
        filling = self.filling / np.sqrt(self.problem.data.total)
        return np.concatenate([*self.model.profiles, filling], axis=None)

    def swept(self, enough: float) -> "_State":
        """This state itself, where other profiles are seen to gain no more than `enough`."""
        model, problem, data = self.model, self.problem, self.problem.data
        filling = model.reconstruct().take(problem.holes) if self.filling.size else self.filling
        summed = np.tensordot(model.scores.T, problem.filled(filling), axes=1)
        profiles = list(model.profiles)
        for way, own in enumerate(model.profiles):
            if not problem.hides:
                reduced = multiplied(summed, [each.T for each in profiles], way)
                profiles[way] = exact_leading_vectors(unfolding(reduced, way + 1), own.shape[1])
            else:
                design = unfolding(multiplied(model.core, profiles, way), way + 1)
                by_cell = design.reshape(len(design), len(summed), -1).T
                grams = np.tensordot(unfolding(data.weights, way), by_cell.mT @ by_cell, axes=1)
                profiles[way] = solve_rows(grams, unfolding(summed, way + 1) @ design.T)
        if data.complete:
            core = multiplied(summed, [each.T for each in profiles])
            if np.sum(core**2) - np.sum(model.core**2) <= enough:
                return self
        return _State(problem, list(map(_nearest_basis, profiles, model.profiles)), filling)

    def moved_to(self, place: Array) -> "_State":
        own = self.model.profiles
        *parts, filling = np.split(place, np.cumsum([each.size for each in own]))
        bases = [_nearest_basis(a.reshape(b.shape), b) for a, b in zip(parts, own, strict=True)]
        return _State(self.problem, bases, filling * np.sqrt(self.problem.data.total))


def _advanced(state: _State, history: list[tuple[Array, Array]], enough: float) -> _State:
    """One sweep on, or further by Anderson's extrapolation where that fits better still."""
    swept = state.swept(enough)
    reached = swept.place()
    history.append((reached, reached - state.place()))
    del history[:-_MEMORY]
    if len(history) < 3 or swept is state:
        return swept
    places, moves = (np.diff(each, axis=0) for each in zip(*history, strict=True))
    mixture = np.linalg.lstsq(moves @ moves.T, moves @ history[-1][1], rcond=1e-12)[0]
    return min(swept, swept.moved_to(reached - mixture @ places), key=lambda each: each.loss)


def _nearest_basis(vectors: Array, basis: Array) -> Array:
    """The orthonormal basis of some vectors' span that is nearest to another."""
    span = np.linalg.qr(vectors)[0]
    left, _, right = np.linalg.svd(span.T @ basis)
    return span @ left @ right


def _core_gram(weights: Array, profiles: Profiles) -> Array:
    """The weighted Gram matrix of all products of one profile from each way."""
    sizes = [each.shape[1] for each in profiles]
    pairs = multiplied(weights[None], [outer_rows(each).T for each in profiles])
    order = np.arange(2 * len(sizes)).reshape(-1, 2).T.ravel()
    return pairs.reshape(np.repeat(sizes, 2)).transpose(order).reshape(np.prod(sizes), -1)


def _in_principal_axes(model: TuckerModel) -> TuckerModel:
    """Any rotation fits as well. This one has the core's slices orthogonal and largest first."""
    ways, turns = [model.scores, *model.profiles], []
    for way, profiles in enumerate(ways):
        slices = unfolding(model.core, way)
        turn = np.linalg.eigh(slices @ slices.T)[1][:, ::-1]
        turns.append(turn * upright(profiles @ turn))
    scores, *turned = map(np.matmul, ways, turns)
    return TuckerModel(scores, turned, multiplied(model.core[None], [t.T for t in turns])[0])
