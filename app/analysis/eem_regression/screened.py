"""PLS on EEMs without residual bilinearisation, which must refuse a sample with an interferent."""

from typing import Literal

import numpy as np

from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.first_order.pls import PlsPredictor
from app.solvers.bilinear.expected import Expected
from app.solvers.types import Array, Progress


class ScreenedPredictor(Predictor):
    """The limits on a residual's size are loose with few standards, and an interferent that
    resembles an analyte hides under them. The residual's shape still gives it away."""

    family: Literal["screened_pls"] = "screened_pls"
    regression: PlsPredictor
    expected: Expected
    used: Array
    """(excitation, emission): the cells that the regression may take."""

    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        foreign = [
            self.expected.is_foreign(np.where(self.used, eem, np.nan)) for eem in unknowns.values
        ]
        finding = Finding(
            "uncalibrated_interferent",
            "rejected",
            "The spectrum holds a signal that no standard had. Calibrate with `rbl` or `parafac`, "
            "which set such interferents aside, or add standards that hold it.",
            np.array(foreign),
        )
        estimates = self.regression.predict(unknowns, progress)
        for each in estimates:
            each.findings.append(finding)
        return estimates
