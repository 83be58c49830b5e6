"""SWANRF and ATLD as published. They share one loop, and differ in how a way is updated.

The equation numbers are those of the SWANRF paper, "Self-weighted alternating normalized residue
fitting algorithm with application to quantitative analysis of excitation-emission matrix
fluorescence data".
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.linalg.lapack import dsyevd

from app.solvers.columns import unit_columns
from app.solvers.multiway.compression import unfolding
from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.imputation import best_on_observed, completed
from app.solvers.multiway.observations import observe
from app.solvers.multiway.starts import compressed, raw_starts
from app.solvers.multiway.trilinear import Factors, Profiles, TrilinearFit, patterns
from app.solvers.types import EPSILON, Array, Progress, no_progress, part_of

Update = Callable[[Array, Array, Array, float], Array]
"""One way's profiles, from its unfolding, the other two ways' profiles and the truncation."""


def swanrf_update(unfolded: Array, left: Array, right: Array, truncation: float) -> Array:
    """Equations 26-28, on n x n matrices. They are the least-squares update unless the
    pseudo-inverse truncates, since the weights then cancel."""
    gram = (left.T @ left) * (right.T @ right)
    inverse, rank = _pseudo_inverse(gram, truncation)
    fitted = unfolded @ patterns(left, right).T @ inverse
    if rank == len(gram):
        return fitted
    projector = gram @ inverse
    weighted = projector / np.maximum(gram.diagonal(), EPSILON * gram.max() + 1e-300)[:, None]
    return fitted @ weighted @ np.linalg.pinv(projector @ weighted, rtol=1e-12, hermitian=True)


def atld_update(unfolded: Array, left: Array, right: Array, truncation: float) -> Array:
    """Equations 8-10: the diagonal of each slice between two pseudo-inverses."""
    duals = (each @ _pseudo_inverse(each.T @ each, truncation)[0] for each in (left, right))
    return unfolded @ patterns(*duals).T


@dataclass(frozen=True)
class Alternation:
    """A solver: call it with (samples, first, second), in which NaN is missing."""

    update: Update

    def __call__(
        self,
        values: Array,
        components: int,
        *,
        starts: int = 4,
        seed: int = 0,
        tolerance: float = 1e-6,
        max_iterations: int = 3000,
        truncation: float = 1e-7,
        progress: Progress = no_progress,
    ) -> TrilinearFit:
        full = completed(values, components)
        core = compressed(observe(full), components)
        runs = [
            self.iterate(
                full,
                core.expand(start),
                tolerance=tolerance,
                max_iterations=max_iterations,
                truncation=truncation,
                progress=part_of(progress, index, starts),
            )
            for index, start in enumerate(islice(raw_starts(core, components, seed=seed), starts))
        ]
        return best_on_observed(values, runs)

    def iterate(
        self,
        values: Array,
        start: Profiles,
        *,
        tolerance: float,
        max_iterations: int,
        truncation: float,
        progress: Progress = no_progress,
    ) -> tuple[Factors, int, bool]:
        """From given profiles, in the paper's order: the factors, iterations and convergence."""
        first, second = start
        by_sample, by_first, by_second = (unfolding(values, way) for way in range(3))
        total, loss = float(np.vdot(values, values)), np.inf
        scores = self.update(by_sample, first, second, truncation)
        for iteration in range(1, max_iterations + 1):
            progress(iteration / max_iterations)
            first = self.update(by_first, scores, second, truncation)
            second = unit_columns(self.update(by_second, scores, first, truncation))
            first = unit_columns(first)
            scores = self.update(by_sample, first, second, truncation)
            residual = scores @ patterns(first, second) - by_sample
            previous, loss = loss, float(np.vdot(residual, residual))
            if abs(previous - loss) <= tolerance * loss + EXACT * total:
                return Factors(scores, (first, second)), iteration, True
        return Factors(scores, (first, second)), max_iterations, False


swanrf = Alternation(swanrf_update)
atld = Alternation(atld_update)


def _pseudo_inverse(gram: Array, truncation: float) -> tuple[Array, int]:
    """Of a matrix's Gram matrix, with its rank; `truncation` is on the matrix's singular values."""
    squares, vectors, _ = dsyevd(gram)
    kept = squares > max(truncation**2, len(gram) * EPSILON) * squares[-1]
    return vectors[:, kept] / squares[kept] @ vectors[:, kept].T, int(kept.sum())
