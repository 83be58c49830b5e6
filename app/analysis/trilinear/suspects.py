"""The standards that lie implausibly far off the line of the others."""

import numpy as np
from scipy.special import stdtrit

from app.solvers.statistics.line import fit_line
from app.solvers.types import Array

_FEWEST_TO_SUSPECT = 5
_SUSPECT_CHANCE = 0.01
_SUSPECT_SIZE = 0.03  # of the highest standard; a smaller slip is not worth a warning


def suspect_rows(known: Array, scores: Array, variances: Array) -> list[int]:
    """The standards furthest off a resistant line, while the others make them implausible."""
    kept = np.ones(len(known), bool)
    ratio = np.median(scores[known != 0] / known[known != 0])
    candidates = np.argsort(-np.abs(scores - ratio * known))[: max(2, len(known) // 5)]
    if len(known) < _FEWEST_TO_SUSPECT:
        return []
    kept[candidates[: len(known) - _FEWEST_TO_SUSPECT + 2]] = False
    if not known[kept].any():
        return []
    line = fit_line(known[kept], scores[kept], variances[kept])
    intercept, slope = line.solver @ scores[kept]
    if not abs(slope) > 0:
        return []
    errors = np.abs((scores - intercept) / slope - known)
    spread = np.sqrt(sum(line.variances(known)) + variances / slope**2)
    limit = stdtrit(line.degrees_of_freedom + 2, 1 - _SUSPECT_CHANCE / len(known))
    odd = ~kept & (errors > limit * spread) & (errors > _SUSPECT_SIZE * np.abs(known).max())
    return np.flatnonzero(odd).tolist()
