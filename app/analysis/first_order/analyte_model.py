"""One analyte's stored regression, and its judgement of unknown spectra."""

from dataclasses import dataclass, replace

import numpy as np

from app.analysis.contract import Estimates
from app.analysis.first_order import findings
from app.solvers.regression.distances import measure
from app.solvers.regression.error_model import ErrorModel
from app.solvers.regression.latent_model import LatentModel
from app.solvers.regression.missing_cells import fill_gaps
from app.solvers.statistics.component_choice import Skill
from app.solvers.types import Array, Mask

_MOST_MISSING = 0.2  # of the model's channels


@dataclass(frozen=True)
class AnalyteModel:
    channels: Array
    """Which cells of a flattened spectrum the model takes."""
    latent: LatentModel
    errors: ErrorModel
    degrees_of_freedom: int
    skill: Skill
    has_detection_limits: bool

    def operations_per_sample(self) -> int:
        projections = self.latent.rotations.size + self.errors.subspace.basis.size
        return 2 * projections + self.errors.standard_scores.size

    def estimate(self, spectra: Array) -> Estimates:
        """`spectra` is (samples, cells), NaN where missing."""
        if not np.array_equal(self.channels, np.arange(spectra.shape[1])):
            spectra = spectra[:, self.channels]
        has_gaps = np.isnan(spectra.max(axis=1))
        spectra, gap_error = self._fill(spectra, has_gaps)
        subspace = self.errors.subspace
        scores, found = measure(spectra, self.latent, subspace, self.errors.standard_scores)
        value = self.latent.estimate(scores)
        error = self.errors.standard_error(found)
        # A spectrum that is further from the model than most is also filled in less well.
        gap_error *= error / self.errors.base_error
        blank_error = None
        if self.has_detection_limits:
            at_zero = replace(
                found, t_squared=self.latent.t_squared_at_zero(found.t_squared, value)
            )
            blank_error = np.hypot(self.errors.standard_error(at_zero), gap_error)
        return Estimates(
            value=value,
            standard_error=np.hypot(error, gap_error),
            degrees_of_freedom=np.full(len(value), self.degrees_of_freedom),
            blank_error=blank_error,
            findings=[
                *findings.of_skill(self.skill, len(value)),
                *findings.of_gaps(has_gaps, bearable=gap_error <= error),
                findings.of_inversion(subspace.is_inverted(spectra)),
                *findings.of_distances(found, self.errors),
            ],
            diagnostics=findings.diagnostics(found, self.errors),
        )

    def _fill(self, spectra: Array, has_gaps: Mask) -> tuple[Array, Array]:
        """The spectra with gaps filled, and the error that adds: NaN where there are too many."""
        gap_error = np.where(has_gaps, np.nan, 0.0)
        rows = has_gaps.nonzero()[0]
        filled = spectra.copy() if len(rows) else spectra
        for row in rows:
            if np.isnan(spectra[row]).mean() <= _MOST_MISSING:
                filled[row], gap_error[row] = fill_gaps(spectra[row], self.latent, self.errors)
        return filled, gap_error
