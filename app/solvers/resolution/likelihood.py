"""Confidence limits from the profile of the likelihood.

Where two rate constants meet, the misfit is flat to second order and a linearised standard error
is infinite or wild. The profile is not, and it also shows a constant that the data leave open.
"""

import numpy as np

from app.solvers.resolution.kinetic_model import KineticModel
from app.solvers.types import Array

NORMAL_95 = 1.96
_CLOSE_ENOUGH = 0.05
_FIRST_STEP = 0.01
_OPEN = np.log(10)  # a parameter that can change tenfold is not determined
_MOST_TRIALS = 16


def confidence_limit(
    model: KineticModel, best: Array, parameter: int, side: int
) -> tuple[Array, bool]:
    """The fit with that parameter at its upper (+1) or lower (-1) 95 % limit, and whether it has
    one."""
    least, trial = model.chi_squared(best), best
    low, high, step = 0.0, np.inf, _FIRST_STEP
    for _ in range(_MOST_TRIALS):
        start = best + (trial - best) * min(1, step / max(abs(trial - best)[parameter], 1e-300))
        start[parameter] = best[parameter] + side * step
        trial = model.refined(start, held=np.eye(len(best))[parameter])
        rise = np.sqrt(max(model.chi_squared(trial) - least, 1e-12)) / NORMAL_95
        if abs(rise - 1) < _CLOSE_ENOUGH:
            break
        if rise < 1 and step >= _OPEN:
            return trial, False
        low, high = (step, high) if rise < 1 else (low, step)
        step = min(step / max(rise, 0.25), _OPEN)
        if low and high < np.inf and not 1.1 * low < step < high / 1.1:
            step = np.sqrt(low * high)
    return trial, True
