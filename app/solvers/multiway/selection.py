"""How many components a set of samples holds."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from app.solvers.columns import congruence
from app.solvers.multiway.diagnostics import DEGENERATE, degeneracy
from app.solvers.multiway.misfit import BLEMISH, NEEDED_RATIO, Misfit, is_needed, measure_misfit
from app.solvers.multiway.observations import Observations
from app.solvers.multiway.starts import room_in
from app.solvers.multiway.trilinear import Profiles, TrilinearFit
from app.solvers.types import Array

_PATIENCE = 2
_SAME_SHAPE = 0.98


@dataclass(frozen=True)
class Trial:
    fit: TrilinearFit
    misfit: Misfit


def try_count(data: Observations, fit: TrilinearFit) -> Trial:
    return Trial(fit, measure_misfit(data, fit.factors))


def most_components(shape: tuple[int, ...]) -> int:
    """The most that can be unique and have a direct solution. One matrix resolves only one."""
    return room_in(shape[1:]) if shape[0] > 1 or len(shape) > 3 else 1


def choose_components(
    data: Observations,
    fit: Callable[[int], TrilinearFit],
    *,
    fewest: int,
    most: int,
    weights: Array | None = None,
) -> tuple[Trial, list[Trial]]:
    """The trial with as many components as the data need, and all that were tried.

    With the `weights` that its samples were multiplied by, the set is one of standards. A
    component that is a mere blemish on those would be too loosely fixed to help with unknowns.
    """
    chosen = try_count(data, fit(fewest))
    trials = [chosen]
    for count in range(fewest + 1, most + 1):
        before = trials[-1].misfit.pooled()
        if not before.structured[0] or count > chosen.fit.factors.components + _PATIENCE:
            break
        trials.append(trial := try_count(data, fit(count)))
        after = trial.misfit.pooled()
        # A faint component counts if it is nobody's twin, and takes all structure or most residual.
        dominant = before.residual[0] > NEEDED_RATIO * after.residual[0]
        completes = chosen is trials[-2] and not after.structured[0]
        if completes and weights is not None:
            gain = (chosen.misfit.residual - trial.misfit.residual) @ weights**-2
            completes = gain > BLEMISH**2 * (trial.misfit.signal @ weights**-2)
        if is_needed(before, after)[0] or ((completes or dominant) and _is_distinct(trial.fit)):
            chosen = trial
    return chosen, trials


def _is_distinct(fit: TrilinearFit) -> bool:
    factors = fit.factors
    return (
        fit.converged
        and degeneracy(factors) > DEGENERATE
        and _closest(factors.profiles) < _SAME_SHAPE
    )


def _closest(profiles: Profiles) -> float:
    """How alike the two likest components are. They must differ in two ways to be told apart."""
    alike = np.abs([np.triu(congruence(way, way), 1) for way in profiles])
    return float(np.sort(alike, axis=0)[1].max())
