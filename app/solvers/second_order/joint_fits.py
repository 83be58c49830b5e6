"""Fitting unknowns together with the standards, with one more interferent on each rung."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from app.solvers.multiway.diagnostics import matching
from app.solvers.multiway.gauss_newton import Descent, descend
from app.solvers.multiway.misfit import Misfit, measure_misfit
from app.solvers.multiway.objective import Constraints, Point
from app.solvers.multiway.observations import Observations, residual_blocks
from app.solvers.multiway.parafac import feasible_point
from app.solvers.multiway.starts import quick_profiles, room_in
from app.solvers.multiway.trilinear import Profiles, columns, rank_one
from app.solvers.second_order.ladder import Ladder, Rung, needed, worth_weighing
from app.solvers.second_order.reference import Reference

_FIRST_ITERATIONS = 15
_SAME_PROFILE = 0.9999


@dataclass(frozen=True)
class Search:
    interferents: int | None = None
    """Chosen from the data when None."""
    nonnegative: bool = False
    tolerance: float = 1e-6
    max_iterations: int = 300


def climb(data: Observations, reference: Reference, search: Search) -> Ladder[Descent]:
    """The first rows of `data` are the reference's samples."""
    rungs, room = _rungs(data, reference, search), room_in(data.weights.shape)
    return worth_weighing(rungs, search.interferents, reference.misfit, room)


def _rungs(data: Observations, reference: Reference, search: Search) -> Iterator[Rung[Descent]]:
    standards, expected, count = len(reference.samples), reference.profiles, reference.count
    holes = None if data.holes is None else data.holes[standards:]
    unknowns = replace(data, unfolded=data.unfolded[standards:], holes=holes)
    starts: Iterator[Profiles] = iter([expected])
    below = None

    def improve(point: Point, iterations: int) -> Descent:
        limit = min(iterations, search.max_iterations)
        fit = descend(point, tolerance=10 * search.tolerance, max_iterations=limit)
        # Expected components are free to change places with each other.
        profiles = fit.point.profiles
        order = matching(columns(profiles, slice(count)), expected)[0]
        if (np.diff(order) > 0).all():
            return fit
        order = np.r_[order, count : profiles[0].shape[1]]
        return replace(fit, point=fit.point.moved_to(columns(profiles, order)))

    def measure(fit: Descent) -> Misfit:
        return measure_misfit(data, fit.point.factors, standards, profile_noise=reference.noise)

    def starts_above(best: Point, extra: int) -> Iterator[Profiles]:
        yield _reordered(quick_profiles(data, count + extra), expected)
        yield _joined(best.profiles, _largest_left_over(best, standards))
        # Fitting can run away with the analyte, so one start leaves it out of the unknowns.
        yield _joined(expected, quick_profiles(unknowns, extra))

    for extra in range(room_in(data.weights.shape) - count + 1):
        present = np.ones((len(data.unfolded), count + extra), bool)
        present[:standards, count:] = False
        constraints = Constraints(search.nonnegative, present=present if extra else None)
        attempts = (
            improve(feasible_point(data, constraints, s), _FIRST_ITERATIONS) for s in starts
        )
        fits = sorted(islice(attempts, 2), key=lambda fit: fit.point.loss)
        misfit = measure(leader := fits[0])
        # No start can better a fit that two have reached, and that leaves only noise.
        if misfit.structured.any() or not _agree(fits[0], fits[-1]):
            fits = sorted([*fits, *attempts], key=lambda fit: fit.point.loss)
            misfit = misfit if fits[0] is leader else measure(fits[0])
        if not fits[0].converged:
            # A spare component crawls for ever, and only a needed one is worth waiting for.
            matters = search.interferents == extra or needed(below, misfit, reference.misfit).any()
            fits[0] = improve(
                fits[0].point, search.max_iterations if matters else _FIRST_ITERATIONS
            )
            misfit = measure(fits[0])
        gain = (np.inf if below is None else below.residual) - misfit.residual
        yield Rung(extra, fits, misfit, gain)
        starts, below = starts_above(fits[0].point, extra + 1), misfit


def _agree(one: Descent, other: Descent) -> bool:
    alike = matching(one.point.profiles, other.point.profiles)[1]
    return one.converged and other.converged and bool(alike.min() > _SAME_PROFILE)


def _joined(left: Profiles, right: Profiles) -> Profiles:
    return [np.hstack(pair) for pair in zip(left, right, strict=True)]


def _largest_left_over(point: Point, start: int) -> Profiles:
    worst = max(
        (
            sample
            for _, block, _ in residual_blocks(point.data, point.factors, start)
            for sample in block
        ),
        key=lambda sample: np.vdot(sample, sample),
    )
    return rank_one(worst)


def _reordered(found: Profiles, expected: Profiles) -> Profiles:
    matched = matching(found, expected)[0]
    order = np.r_[matched, np.setdiff1d(np.arange(found[0].shape[1]), matched)]
    return columns(found, order)
