"""Fitting unknowns together with the standards, with one more interferent on each rung."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

import numpy as np

from app.solvers.multiway.diagnostics import matching
from app.solvers.multiway.gauss_newton import Descent, descend
from app.solvers.multiway.misfit import PLAIN, Misfit, is_needed, measure_misfit
from app.solvers.multiway.objective import Constraints, Observations, Point, residual_blocks
from app.solvers.multiway.parafac import feasible_point
from app.solvers.multiway.starts import quick_profiles
from app.solvers.multiway.trilinear import Profiles
from app.solvers.second_order.reference import Reference
from app.solvers.types import Array, Mask

MOST_INTERFERENTS = 8
_PATIENCE = 2
_PLAIN_PER_USUAL = 10.0
_FIRST_ITERATIONS = 15

Fit = TypeVar("Fit")


@dataclass(frozen=True)
class Search:
    interferents: int | None = None
    """Chosen from the data when None."""
    nonnegative: bool = False
    tolerance: float = 1e-6
    max_iterations: int = 300


@dataclass(frozen=True)
class Rung(Generic[Fit]):
    interferents: int
    fits: list[Fit]
    """One for each start, the best first."""
    misfit: Misfit
    """Of the unknowns, as are the masks below."""
    needed: Mask
    """Where the rung below plainly lacked a component."""
    gain: Array
    """How much of the residual sum of squares the last component took."""


def climb(data: Observations, reference: Reference, search: Search) -> list[Rung[Descent]]:
    """The first rows of `data` are the reference's samples."""
    return worth_weighing(_rungs(data, reference, search), search.interferents, reference.misfit)


def worth_weighing(ladder: Iterator[Rung[Fit]], asked: int | None, usual: float) -> list[Rung[Fit]]:
    """The rung asked for, or all until more are of no use. `usual` is the standards' misfit."""
    rungs: list[Rung[Fit]] = []
    last_useful = 0
    for rung in ladder:
        if asked is not None:
            if rung.interferents == asked:
                return [rung]
            continue
        if rung.needed.any() or (rungs and _halves_misfit(rungs[-1].misfit, rung.misfit)):
            last_useful = rung.interferents
        rungs.append(rung)
        settled = _is_usual(rung.misfit, usual) and _is_usual(rung.misfit.pooled(), usual)
        if settled or rung.interferents == min(last_useful + _PATIENCE, MOST_INTERFERENTS):
            break
    return rungs


def _is_usual(misfit: Misfit, usual: float) -> bool:
    return not (misfit.structured & (misfit.relative >= usual)).any()


def _halves_misfit(before: Misfit, after: Misfit) -> bool:
    return bool(after.pooled().smooth[0] < 0.5 * before.pooled().smooth[0])


def _rungs(data: Observations, reference: Reference, search: Search) -> Iterator[Rung[Descent]]:
    standards, expected = len(reference.samples), (reference.first, reference.second)
    count = reference.first.shape[1]
    holes = None if data.holes is None else data.holes[standards:]
    unknowns = replace(data, unfolded=data.unfolded[standards:], holes=holes)
    starts, below = [expected], None

    def improve(point: Point, iterations: int) -> Descent:
        limit = min(iterations, search.max_iterations)
        fit = descend(point, tolerance=10 * search.tolerance, max_iterations=limit)
        # Expected components are free to change places with each other.
        first, second = fit.point.first, fit.point.second
        order = matching((first[:, :count], second[:, :count]), *expected)[0]
        order = np.r_[order, count : first.shape[1]]
        return replace(fit, point=fit.point.moved_to(first[:, order], second[:, order]))

    def measure(fit: Descent) -> Misfit:
        return measure_misfit(data, fit.point.factors, standards, profile_noise=reference.noise)

    for extra in range(min(data.weights.shape) - count + 1):
        present = np.ones((len(data.unfolded), count + extra), bool)
        present[:standards, count:] = False
        constraints = Constraints(search.nonnegative, present=present if extra else None)
        fits = [improve(feasible_point(data, constraints, *s), _FIRST_ITERATIONS) for s in starts]
        fits.sort(key=lambda fit: fit.point.loss)
        misfit = measure(fits[0])
        if not fits[0].converged:
            # A spare component crawls for ever, and only a needed one is worth waiting for.
            matters = search.interferents == extra or needed(below, misfit, reference.misfit).any()
            fits[0] = improve(
                fits[0].point, search.max_iterations if matters else _FIRST_ITERATIONS
            )
            misfit = measure(fits[0])
        gain = (np.inf if below is None else below.residual) - misfit.residual
        yield Rung(extra, fits, misfit, needed(below, misfit, reference.misfit), gain)
        best, below = fits[0].point, misfit
        # Fitting can run away with the analyte, so one start leaves it out of the unknowns.
        starts = [
            _joined((best.first, best.second), _largest_left_over(best, standards)),
            _joined(expected, quick_profiles(unknowns, extra + 1)),
            _reordered(quick_profiles(data, count + extra + 1), expected),
        ]


def needed(below: Misfit | None, misfit: Misfit, usual: float) -> Mask:
    if below is None:
        return np.ones(len(misfit.signal), bool)
    # The closer the standards are to trilinear, the fainter a structure can be taken as real.
    plain = min(PLAIN, _PLAIN_PER_USUAL * usual)
    return is_needed(below, misfit, plain=plain) | is_needed(
        below.pooled(), misfit.pooled(), plain=plain
    )


def _joined(left: Profiles, right: Profiles) -> Profiles:
    return np.hstack([left[0], right[0]]), np.hstack([left[1], right[1]])


def _largest_left_over(point: Point, start: int) -> Profiles:
    worst = max(
        (
            sample
            for _, block, _ in residual_blocks(point.data, point.factors, start)
            for sample in block
        ),
        key=lambda sample: np.vdot(sample, sample),
    )
    left, _, right = np.linalg.svd(worst, full_matrices=False)
    return left[:, :1], right[:1].T


def _reordered(found: Profiles, expected: Profiles) -> Profiles:
    matched = matching(found, *expected)[0]
    order = np.r_[matched, np.setdiff1d(np.arange(found[0].shape[1]), matched)]
    return found[0][:, order], found[1][:, order]
