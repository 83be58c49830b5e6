"""One analyte's stored regression, and its judgement of unknown spectra."""

from dataclasses import dataclass

import numpy as np

from app.analysis.contract import Estimates
from app.analysis.first_order import findings
from app.solvers.regression.distances import distances
from app.solvers.regression.error_model import ErrorModel
from app.solvers.regression.latent_model import LatentModel
from app.solvers.regression.missing_cells import fill_from_model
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
        return 2 * self.latent.rotations.size + self.errors.standard_scores.size

    def estimate(self, spectra: Array) -> Estimates:
        """`spectra` is (samples, cells), NaN where missing."""
        if len(self.channels) < spectra.shape[1]:
            spectra = spectra[:, self.channels]
        scores, residuals, has_gaps, gap_error = self._project(spectra)
        value = self.latent.estimate(scores)
        found = distances(scores, residuals, self.errors.standard_scores)
        error = self.errors.standard_error(found.t_squared, found.q_residual)
        # A spectrum that is further from the model than most is also filled in less well.
        gap_error *= error / self.errors.base_error
        blank_error = None
        if self.has_detection_limits:
            at_zero = self.latent.t_squared_at_zero(found.t_squared, value)
            blank_error = np.hypot(self.errors.standard_error(at_zero, found.q_residual), gap_error)
        return Estimates(
            value=value,
            standard_error=np.hypot(error, gap_error),
            degrees_of_freedom=np.full(len(value), self.degrees_of_freedom),
            blank_error=blank_error,
            findings=[
                *findings.of_skill(self.skill, len(value)),
                *findings.of_gaps(has_gaps, bearable=gap_error <= error),
                *findings.of_distances(found, self.errors),
            ],
            diagnostics=findings.diagnostics(found, self.errors),
        )

    def _project(self, spectra: Array) -> tuple[Array, Array, Mask, Array]:
        """Scores, residuals, which spectra have gaps, and the error that filling them adds.

        All the numbers are NaN for a spectrum with too many gaps.
        """
        scores, residuals = self.latent.project(spectra)
        has_gaps = np.isnan(scores[:, 0])
        gap_error = np.where(has_gaps, np.nan, 0.0)
        for row in has_gaps.nonzero()[0]:
            if np.isnan(spectra[row]).mean() <= _MOST_MISSING:
                filled, gap_error[row] = fill_from_model(spectra[row], self.latent, self.errors)
                scores[row], residuals[row] = self.latent.project(filled)
        return scores, residuals, has_gaps, gap_error
