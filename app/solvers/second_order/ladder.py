"""Fits with one more interferent on each rung, and how far up it is worth going."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from app.solvers.multiway.misfit import PLAIN, Misfit, is_needed
from app.solvers.types import Array, Indices, Mask

MOST_INTERFERENTS = 8
_FEW = 3
_NATURAL_MISFIT = 0.005
_PATIENCE = 2
_PLAIN_PER_USUAL = 10.0

Fit = TypeVar("Fit")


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


def needed(below: Misfit | None, misfit: Misfit, usual: float) -> Mask:
    if below is None:
        return np.ones(len(misfit.signal), bool)
    # The closer the standards are to trilinear, the fainter a structure can be taken as real.
    plain = min(PLAIN, _PLAIN_PER_USUAL * usual)
    return is_needed(below, misfit, plain=plain) | is_needed(
        below.pooled(), misfit.pooled(), plain=plain
    )
