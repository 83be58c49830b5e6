"""One reading from several rungs, with their disagreement carried into its variance."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from app.solvers.second_order.ladder import Fit, Ladder, Rung
from app.solvers.second_order.readings import Readings
from app.solvers.types import Array

_MOST_DISTORTION = 5.0  # times the usual misfit
_DISSENT_WEIGHT = 0.25
_CHANCE = 4.0  # in variances: two standard errors


def dissent_of(squared_distance: Array, variance: Array) -> Array:
    """A model that is imprecise, yet disagrees beyond its own error, still counts for something."""
    return _DISSENT_WEIGHT * np.fmax(squared_distance - _CHANCE * variance, 0)


def consensus(ladder: Ladder[Fit], read: Callable[[Rung[Fit], Ladder[Fit]], Readings]) -> Readings:
    """Too few components give a plain misfit, and too many let an interferent take over the
    analyte, which its variance shows. So the rungs from the last needed one up are averaged by
    their precision."""
    rungs, usual, lowest = ladder.rungs, ladder.usual, ladder.last_needed()
    used = np.arange(lowest.min(), len(rungs))
    readings = [read(rungs[level], ladder) for level in used]
    stack = Readings(*map(np.array, zip(*(each.arrays() for each in readings), strict=True)))

    level = used[:, None, None]
    plausible = (level == lowest[:, None]) | ((level > lowest[:, None]) & stack.converged)
    variance = np.where(np.isfinite(stack.variance + stack.value), stack.variance, np.inf)
    precision = plausible / (variance + 1e-300)
    precision = np.where(precision.any(axis=0), precision, level == lowest[:, None])
    share = precision / precision.max(axis=0)
    share /= share.sum(axis=0)

    def mean(each: Array) -> Array:
        return np.where(share > 0, share * each, 0).sum(axis=0)

    value = mean(stack.value)
    squares = (stack.value - value) ** 2
    dissent = np.fmax.reduce(dissent_of(squares, variance), axis=0, where=plausible, initial=0)
    # On a real instrument, what the optional components took may have been a distortion.
    absorbed = (stack.misfit * (level == lowest[:, None])).sum(axis=0)
    best = share.argmax(axis=0)[None]
    chosen = Readings(*(np.take_along_axis(each, best, axis=0)[0] for each in stack.arrays()))
    return replace(
        chosen,
        value=value,
        disagreement=chosen.disagreement + np.maximum(mean(squares), dissent),
        misfit=np.maximum(mean(stack.misfit), np.minimum(absorbed, _MOST_DISTORTION * usual)),
    )
