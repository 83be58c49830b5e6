"""The reasons to doubt a regression's result, and the figures behind them."""

from typing import Literal

import numpy as np

from app.analysis.contract import Finding
from app.schemas.base import Reason
from app.solvers.regression.distances import Distances
from app.solvers.regression.error_model import ErrorModel
from app.solvers.statistics.component_choice import Skill
from app.solvers.types import Array, Mask

SKILL_REASONS: dict[Skill, Reason] = {
    "none": Reason(
        code="no_predictive_power",
        message="In validation the model did hardly better than the mean of its references.",
    ),
    "weak": Reason(
        code="weak_model",
        message="In validation the model explained too little to be relied on beyond screening.",
    ),
}
SKILL_VERDICTS: dict[Skill, Literal["warning", "rejected"]] = {
    "none": "rejected",
    "weak": "warning",
}


def of_skill(skill: Skill, samples: int) -> list[Finding]:
    if not (reason := SKILL_REASONS.get(skill)):
        return []
    everywhere = np.ones(samples, dtype=bool)
    return [Finding.of(reason, SKILL_VERDICTS[skill], everywhere)]


def skill_warnings(analyte: str, skill: Skill) -> list[Reason]:
    reason = SKILL_REASONS.get(skill)
    return [Reason(code=reason.code, message=f"'{analyte}': {reason.message}")] if reason else []


def of_gaps(has_gaps: Mask, *, bearable: Mask) -> list[Finding]:
    if not np.count_nonzero(has_gaps):
        return []
    return [
        Finding(
            "too_many_missing_cells",
            "rejected",
            "Too much of what the model needs is missing from this spectrum. Measure it again.",
            has_gaps & ~bearable,
        ),
        Finding(
            "missing_cells",
            "warning",
            "Missing values were filled in from the model. The interval allows for that.",
            has_gaps & bearable,
        ),
    ]


def of_preprocessing(failed: Mask) -> Finding:
    message = (
        "A preprocessing step cannot take this spectrum: it is flat, inverted or not above zero."
    )
    return Finding("cannot_preprocess", "rejected", message, failed)


def of_inversion(is_inverted: Mask) -> Finding:
    message = (
        "This spectrum has troughs where the standards have peaks. It may be a reflectance or "
        "a transmittance sent as an absorbance, or the reverse: declare its `signal`."
    )
    return Finding("inverted_spectrum", "rejected", message, is_inverted)


def of_distances(found: Distances, limits: ErrorModel) -> list[Finding]:
    if limits.is_ordinary(found):
        return []
    misfit = limits.does_not_fit(found)
    extreme = found.t_squared > limits.t_squared.rejection
    return [
        Finding(
            "spectral_outlier",
            "rejected",
            "The model does not describe this spectrum (Q or novelty is far above its limit). "
            "Look for another instrument or signal, or a constituent that the standards lack.",
            misfit,
        ),
        Finding(
            "score_outlier",
            "rejected",
            "The sample lies far outside the standards (T² is far above its limit). Dilute it, "
            "or add standards like it.",
            extreme,
        ),
        Finding(
            "high_residual",
            "warning",
            "The model describes this spectrum less well than it does the standards (Q or "
            "novelty is above its limit). The interval is wider for that.",
            limits.fits_poorly(found) & ~misfit,
        ),
        Finding(
            "high_leverage",
            "warning",
            "The sample lies at the edge of the standards (T² is above its limit). The interval "
            "is wider for that.",
            (found.t_squared > limits.t_squared.warning) & ~extreme,
        ),
        Finding(
            "no_close_standard",
            "warning",
            "No standard resembles this sample (the nearest is beyond the limit).",
            (found.neighbour > limits.neighbour.warning) & ~extreme,
        ),
    ]


def diagnostics(found: Distances, limits: ErrorModel) -> dict[str, Array]:
    constants = {
        "t_squared_limit": limits.t_squared.warning,
        "t_squared_rejection_limit": limits.t_squared.rejection,
        "q_residual_limit": limits.q_residual.warning,
        "q_residual_rejection_limit": limits.q_residual.rejection,
        "novelty_limit": limits.novelty.warning,
        "novelty_rejection_limit": limits.novelty.rejection,
        "neighbour_distance_limit": limits.neighbour.warning,
    }
    repeated = np.array(list(constants.values()))[:, None].repeat(len(found.t_squared), axis=1)
    return {
        "t_squared": found.t_squared,
        "q_residual": found.q_residual,
        "novelty": found.novelty,
        "neighbour_distance": found.neighbour,
        **dict(zip(constants, repeated, strict=True)),
    }
