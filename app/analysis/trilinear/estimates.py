"""From second-order readings to estimates, whichever method made them."""

import numpy as np

from app.analysis.contract import EMPTY_SPECTRUM, Estimates, Finding
from app.analysis.trilinear.findings import judge
from app.schemas.base import Reason
from app.solvers.second_order.budget import error_budget
from app.solvers.second_order.readings import Readings
from app.solvers.statistics.line import Line
from app.solvers.types import Array, Mask

_LEAST_COVERAGE = 0.25  # of the calibration's cells

MOST_STANDARDS_MISFIT = 0.1
POOR_FIT = Reason(
    code="standards_not_described",
    message="The components leave over a tenth of the standards' signal unexplained. Use more "
    "components or more standards, or subtract a solvent blank.",
)
NO_OWN_COMPONENT = Reason(
    code="no_own_component", message="No component of the calibration rises with this analyte."
)


def is_measured(values: Array, seen: Mask) -> Mask:
    """Which samples have enough of the cells that the calibration has `seen`."""
    kept = (each[seen & ~np.isnan(each)] for each in values)
    return np.array(
        [cells.size >= _LEAST_COVERAGE * seen.sum() and np.ptp(cells) > 0 for cells in kept]
    )


def estimates_of(readings: Readings, line: Line, measured: Mask, flaws: list[Finding]) -> Estimates:
    """For one analyte. `flaws` are those of its calibration."""
    budget = error_budget(readings, line)
    findings = [
        Finding.of(EMPTY_SPECTRUM, "rejected", ~measured),
        *flaws,
        *judge(readings, budget),
    ]
    return Estimates(
        value=readings.value,
        standard_error=budget.standard_error,
        degrees_of_freedom=budget.degrees_of_freedom,
        blank_error=budget.blank_error,
        blank_degrees_of_freedom=budget.blank_degrees_of_freedom,
        noise_error=budget.noise_error,
        findings=findings,
        diagnostics={
            "interferents": readings.interferents,
            "sensitivity": readings.sensitivity,
            "selectivity": readings.selectivity,
            "profile_match": readings.profile_match,
            "noise": readings.noise,
            "band_shift": readings.band_shift,
            "misfit": readings.misfit,
            "disagreement": np.sqrt(readings.disagreement),
        },
    )
