"""A transfer as it is stored with its model, and applied around the predictor."""

from dataclasses import replace

import numpy as np

from app.analysis.alignment import align
from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.stored_model import State
from app.schemas.spectra_set import Grid
from app.solvers.transfer.pds import Standardisation
from app.solvers.transfer.reach import Reach
from app.solvers.transfer.signature import Signature
from app.solvers.transfer.slope_bias import Adjustment
from app.solvers.types import Array, Progress

_OTHER_INSTRUMENT = (
    "This spectrum is unlike those that the calibration was transferred on. It may be from the "
    "original instrument or a third one, or hold a constituent that the standards lack."
)


class Transfer(State):
    source_id: str
    grid: Grid
    """The original instrument's, on which the predictor works."""
    signature: Signature
    standardisation: Standardisation | None
    adjustments: list[Adjustment]
    reaches: list[Reach]
    """Both are by analyte."""
    independent_samples: int

    def operations_per_sample(self) -> int:
        banded = self.standardisation.coefficients.size if self.standardisation else 0
        return banded + 2 * self.signature.subspace.basis.size

    def predict(
        self, predictor: Predictor, unknowns: Unknowns, received: Grid, progress: Progress
    ) -> list[Estimates]:
        # A wild spectrum may overflow; it is then beyond every limit, and rejected.
        with np.errstate(over="ignore", invalid="ignore"):
            values, _ = align(unknowns.values, received, self.grid)
            distances = self.signature.distances(values)
            if self.standardisation:
                values = self.standardisation.apply(values)
            found = predictor.predict(replace(unknowns, values=values), progress)
            return [
                self._judged(_adjusted(*each), distances)
                for each in zip(found, self.adjustments, self.reaches, strict=True)
            ]

    def _judged(self, estimates: Estimates, distances: Array) -> Estimates:
        limits = self.signature.limits
        foreign = distances > limits.rejection
        unusual = (distances > limits.warning) & ~foreign
        findings = [
            Finding("other_instrument", "rejected", _OTHER_INSTRUMENT, foreign),
            Finding("unusual_for_instrument", "warning", _OTHER_INSTRUMENT, unusual),
        ]
        diagnostics = {
            "instrument_distance": distances,
            "instrument_distance_limit": np.full(len(distances), limits.warning),
            "instrument_distance_rejection_limit": np.full(len(distances), limits.rejection),
        }
        return replace(
            estimates,
            findings=findings + estimates.findings,
            diagnostics=estimates.diagnostics | diagnostics,
        )


def _adjusted(estimates: Estimates, adjustment: Adjustment, reach: Reach) -> Estimates:
    value, scale = adjustment.apply(estimates.value), abs(adjustment.slope)
    if (blank_error := estimates.blank_error) is not None:
        blank_error = np.hypot(scale * blank_error, reach.added_error(np.zeros(1)))
    error = np.hypot(scale * estimates.standard_error, reach.added_error(value))
    return replace(estimates, value=value, standard_error=error, blank_error=blank_error)
