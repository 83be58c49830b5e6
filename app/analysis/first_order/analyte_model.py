"""One analyte's stored regression, and its judgement of unknown spectra."""

from dataclasses import dataclass

import numpy as np

from app.analysis.contract import Estimates
from app.analysis.first_order import findings
from app.analysis.first_order.learning import Regressor
from app.analysis.preprocessing.chain import Chain
from app.solvers.regression.boosting import Boosted
from app.solvers.regression.distances import Distances, measure
from app.solvers.regression.error_model import ErrorModel
from app.solvers.regression.error_profile import ErrorProfile
from app.solvers.regression.latent_model import LatentModel
from app.solvers.regression.local import LocalModel
from app.solvers.regression.missing_cells import Filler
from app.solvers.statistics.agreement import root_mean_square
from app.solvers.statistics.component_choice import Skill
from app.solvers.types import Array, Mask

_MOST_MISSING = 0.2  # of the model's channels
_LOCAL_OPERATIONS = 2_000_000


@dataclass(frozen=True)
class AnalyteModel:
    channels: Array
    """Which cells of a flattened spectrum the model takes."""
    filler: Filler
    chain: Chain
    selected: Array | None
    """Which of the preprocessed channels give the value. All of them judge the sample."""
    regressor: Regressor | None
    """What gives the value, where `latent` does not."""
    latent: LatentModel
    errors: ErrorModel
    profile: ErrorProfile
    degrees_of_freedom: int
    skill: Skill
    has_detection_limits: bool

    def operations_per_sample(self) -> int:
        count = 2 * (self.latent.rotations.size + self.errors.subspace.basis.size)
        count += self.chain.operations_per_sample(len(self.channels))
        if isinstance(self.regressor, Boosted):
            count += self.regressor.coefficients.size
        if isinstance(self.regressor, LocalModel):
            count += _LOCAL_OPERATIONS + self.regressor.library.coordinates.size
        return count + self.errors.standard_scores.size

    def value_of(self, prepared: Array) -> Array:
        """From complete spectra that have been through the chain."""
        if self.regressor is None:
            return self.latent.estimate(self.latent.scores(prepared))
        return self.regressor.predict(
            prepared if self.selected is None else prepared[:, self.selected]
        )

    def distances(self, spectra: Array) -> Distances:
        """`spectra` is (samples, cells), NaN where missing."""
        return self._measure(self.chain.apply(self._complete(spectra)[0]))[1]

    def estimate(self, spectra: Array) -> Estimates:
        """`spectra` is (samples, cells), NaN where missing."""
        spectra, has_gaps, gap_error = self._complete(spectra)
        prepared = self.chain.apply(spectra)
        scores, found = self._measure(prepared)
        value = self.value_of(prepared) if self.regressor else self.latent.estimate(scores)
        # Two rows: as found, and had the sample held no analyte.
        at_zero = self.latent.t_squared_at_zero(found.t_squared, value)
        errors = self.errors.standard_error(found, np.array([found.t_squared, at_zero]))
        # A spectrum that is further from the model than most is also filled in less well.
        gap_error *= errors[0] / self.errors.base_error
        errors *= self.profile.factor(np.array([value, np.zeros(len(value))]))
        error, blank_error = np.hypot(errors, gap_error)
        return Estimates(
            value=value,
            standard_error=error,
            degrees_of_freedom=np.full(len(value), self.degrees_of_freedom),
            blank_error=blank_error if self.has_detection_limits else None,
            findings=[
                *findings.of_skill(self.skill, len(value)),
                *findings.of_gaps(has_gaps, bearable=gap_error <= errors[0]),
                findings.of_preprocessing(np.isnan(found.q_residual) & ~has_gaps),
                findings.of_inversion(self.filler.subspace.is_inverted(spectra)),
                *findings.of_distances(found, self.errors),
            ],
            diagnostics=findings.diagnostics(found, self.errors),
        )

    def _measure(self, prepared: Array) -> tuple[Array, Distances]:
        return measure(prepared, self.latent, self.errors.subspace, self.errors.standard_scores)

    def _complete(self, spectra: Array) -> tuple[Array, Mask, Array]:
        """The model's channels with gaps filled, which spectra had gaps, and the error that
        filling adds: NaN where there are too many."""
        if not np.array_equal(self.channels, np.arange(spectra.shape[1])):
            spectra = spectra[:, self.channels]
        has_gaps = np.isnan(spectra.max(axis=1))
        gap_error = np.where(has_gaps, np.nan, 0.0)
        if not has_gaps.any():
            return spectra, has_gaps, gap_error
        filled, probes = spectra.copy(), self.filler.probes
        whole = self.value_of(self.chain.apply(probes))
        for row in has_gaps.nonzero()[0]:
            if (gaps := np.isnan(spectra[row])).mean() <= _MOST_MISSING:
                # The same gaps, made in standards that the filler never saw, show the error.
                both = self.filler.fill(np.vstack([spectra[row], probes]), gaps)
                shifts = self.value_of(self.chain.apply(both[1:])) - whole
                filled[row], gap_error[row] = both[0], root_mean_square(shifts)
        return filled, has_gaps, gap_error
