"""Fitting unknowns together with the standards, with one more interferent on each rung."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Generic, TypeVar

import numpy as np

from app.solvers.multiway.diagnostics import matching
from app.solvers.multiway.gauss_newton import Descent, descend
from app.solvers.multiway.misfit import PLAIN, Misfit, is_needed, measure_misfit
from app.solvers.multiway.objective import Constraints, Observations, Point, residual_blocks
from app.solvers.multiway.parafac import feasible_point
from app.solvers.multiway.starts import quick_profiles, room_in
from app.solvers.multiway.trilinear import Profiles, columns, rank_one
from app.solvers.second_order.reference import Reference
from app.solvers.types import Array, Indices, Mask

MOST_INTERFERENTS = 8
_FEW = 3
_NATURAL_MISFIT = 0.005
_PATIENCE = 2
_PLAIN_PER_USUAL = 10.0
_FIRST_ITERATIONS = 15
_SAME_PROFILE = 0.9999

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
    """Of the unknowns."""
    gain: Array
    """How much of each unknown's residual sum of squares the last component took."""


@dataclass(frozen=True)
class Ladder(Generic[Fit]):
    rungs: list[Rung[Fit]]
    usual: float
    """The misfit to expect of any fit to these samples, as a fraction of their signal."""
    unseen: float = 0.0
    """How much of that may be the faint fluorophores of a natural matrix."""

    def last_needed(self) -> Indices:
        """For each unknown, the position of the highest rung that the one below plainly lacked."""
        misfits = [rung.misfit for rung in self.rungs]
        flags = [needed(*pair, self.usual) for pair in zip([None, *misfits], misfits, strict=False)]
        return (np.array(flags) * np.arange(len(flags))[:, None]).max(axis=0)


def climb(data: Observations, reference: Reference, search: Search) -> Ladder[Descent]:
    """The first rows of `data` are the reference's samples."""
    rungs, room = _rungs(data, reference, search), room_in(data.weights.shape)
    return worth_weighing(rungs, search.interferents, reference.misfit, room)


def worth_weighing(
    rungs: Iterator[Rung[Fit]], asked: int | None, usual: float, room: int
) -> Ladder[Fit]:
    """The rung asked for, or all until more are of no use. `usual` is the standards' misfit, and
    `room` the most components that a sample could show."""
    if asked is not None:
        return Ladder([next(rung for rung in rungs if rung.interferents == asked)], usual)
    kept: list[Rung[Fit]] = []
    # With few points left along a way any residual ends sharply, and shows nothing by that.
    last_useful, few = 0, min(_FEW, max(room // 2 - 1, 1))
    for rung in rungs:
        below = kept[-1].misfit if kept else None
        kept.append(rung)
        if few < rung.interferents < room // 2 and _ends_sharply(rung):
            return Ladder(kept, usual)
        # Plasma or river water has no whole number of components: its residual only dwindles.
        expected = max(usual, _NATURAL_MISFIT) if rung.interferents > few else usual
        if (
            below is None
            or needed(below, rung.misfit, expected).any()
            or _halves_misfit(below, rung.misfit)
        ):
            last_useful = rung.interferents
        if _is_usual(rung.misfit, expected):
            break
        if rung.interferents == min(last_useful + _PATIENCE, MOST_INTERFERENTS):
            break
    natural = kept[-1].interferents > few or kept[-1].misfit.pooled().relative[0] > usual
    unseen = _NATURAL_MISFIT if natural else 0.0
    return Ladder(kept, max(usual, unseen), unseen)


def _ends_sharply(rung: Rung[Fit]) -> bool:
    return _is_usual(rung.misfit, 0) and bool(rung.gain.sum() > rung.misfit.residual.sum())


def _is_usual(misfit: Misfit, usual: float) -> bool:
    return not any((m.structured & (m.relative >= usual)).any() for m in (misfit, misfit.pooled()))


def _halves_misfit(before: Misfit, after: Misfit) -> bool:
    return bool(after.pooled().smooth[0] < 0.5 * before.pooled().smooth[0])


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
        attempts = (improve(feasible_point(data, constraints, s), _FIRST_ITERATIONS) for s in starts)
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


def needed(below: Misfit | None, misfit: Misfit, usual: float) -> Mask:
    if below is None:
        return np.ones(len(misfit.signal), bool)
    # The closer the standards are to trilinear, the fainter a structure can be taken as real.
    plain = min(PLAIN, _PLAIN_PER_USUAL * usual)
    return is_needed(below, misfit, plain=plain) | is_needed(
        below.pooled(), misfit.pooled(), plain=plain
    )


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
