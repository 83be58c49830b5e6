"""One analyte's error and limits on the new instrument."""

from dataclasses import astuple, replace

import numpy as np

from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.transfer.targets import Target
from app.schemas.calibration_reports import AnalyteFigures
from app.solvers.regression.error_model import DRIFT_ROOM
from app.solvers.statistics.agreement import root_mean_square
from app.solvers.statistics.component_choice import skill
from app.solvers.statistics.control_limits import Limits, control_limits
from app.solvers.types import EPSILON, Array, Mask

_MOST_ABOVE_USUAL = 3.0


def transferred_error(
    source: AnalyteFigures, target: Target, held_out: Array, is_standard: Mask
) -> float:
    """Never below the source's error, which rests on more samples."""
    known = ~np.isnan(target.values)
    seen = root_mean_square((held_out - target.values)[known])
    validated, fitted = source.rmsecv or 0, source.rmsec or 0
    if not target.is_reference:
        return float(np.hypot(seen, validated))
    # The model has learnt part of its own standards' errors, which new samples will show.
    learnt = is_standard[known].mean() * max(validated**2 - fitted**2, 0)
    return max(float(np.sqrt(seen**2 + learnt)), validated)


def revalidated(
    model: AnalyteModel, held_out: Array, *, error: float, slope: float, samples: int, spread: float
) -> AnalyteModel:
    """`held_out` holds the transfer spectra as the model got them while they were left out, and
    `spread` is the standard deviation of the calibration's references."""
    found, source = model.distances(held_out), model.errors
    errors = replace(
        source,
        t_squared=_widened(source.t_squared, found.t_squared),
        q_residual=_widened(source.q_residual, found.q_residual),
        novelty=_widened(source.novelty, found.novelty),
        neighbour=_widened(source.neighbour, found.neighbour),
    )
    # Scaled so that the transfer samples' stated errors, after the slope, come to `error`.
    stated = replace(model, errors=replace(errors, leakage=0)).estimate(held_out).standard_error
    # An odd spectrum's large error must not shrink the others', as it has shifted them all.
    stated = np.minimum(stated, _MOST_ABOVE_USUAL * np.median(stated))
    base_error = source.base_error * max(error / abs(slope) / root_mean_square(stated), EPSILON)
    freedom = min(model.degrees_of_freedom, samples - 1)
    return replace(
        model,
        errors=replace(errors, base_error=base_error),
        degrees_of_freedom=freedom,
        skill=min(
            model.skill,
            skill(error, spread=spread, samples=freedom + 1),
            key=["none", "weak", "useful"].index,
        ),
    )


def _widened(source: Limits, held_out: Array) -> Limits:
    """Transfer samples are few, and often the model's own standards, so no limit is lowered."""
    own = control_limits(held_out, floor=source.typical).relaxed(DRIFT_ROOM)
    return Limits(*map(max, astuple(source), astuple(own)))
