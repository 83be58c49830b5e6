"""When a second-order reading cannot be trusted."""

import numpy as np

from app.analysis.contract import Finding
from app.solvers.second_order.budget import Budget
from app.solvers.second_order.readings import Readings

_MOST_NOISE_SHARE = 0.6
_LEAST_SELECTIVITY = 0.002
_LEAST_MATCH, _DOUBTFUL_MATCH = 0.98, 0.995
_MOST_MISFIT, _DOUBTFUL_MISFIT = 0.15, 0.05
_IMPRECISE = 0.1


def judge(readings: Readings, budget: Budget) -> list[Finding]:
    match, misfit, size = readings.profile_match, readings.misfit, np.abs(readings.value)
    return [
        Finding(
            "not_converged",
            "rejected",
            "The fit with the standards did not converge.",
            readings.converged == 0,
        ),
        Finding(
            "not_identifiable",
            "rejected",
            "An interferent has nearly the analyte's own profile along all axes but one, so the "
            "two cannot be told apart. It may be the analyte itself, with its band moved by the "
            "matrix or by a drift since the calibration.",
            (readings.noise_share > _MOST_NOISE_SHARE)
            | (readings.selectivity < _LEAST_SELECTIVITY),
        ),
        Finding(
            "profile_mismatch",
            "rejected",
            "No component of the sample matches the analyte's stored profiles.",
            match < _LEAST_MATCH,
        ),
        Finding(
            "profile_shifted",
            "warning",
            "The analyte's profiles differ somewhat from those in the standards.",
            (match >= _LEAST_MATCH) & (match < _DOUBTFUL_MATCH),
        ),
        Finding(
            "not_described",
            "rejected",
            "The model leaves much of this spectrum unexplained. Check it for scatter, "
            "saturation or a shifted axis.",
            (misfit > _MOST_MISFIT),
        ),
        Finding(
            "poorly_described",
            "warning",
            "The model leaves part of this spectrum unexplained; the interval allows for that.",
            (misfit <= _MOST_MISFIT) & (misfit > _DOUBTFUL_MISFIT),
        ),
        Finding(
            "imprecise",
            "warning",
            f"The standard error is over {_IMPRECISE:.0%} of the estimate; mind the interval.",
            (budget.standard_error > _IMPRECISE * size)
            & (size > np.maximum(10 * budget.noise_error, 3.3 * budget.blank_error)),
        ),
    ]
