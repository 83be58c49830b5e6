"""What a calibration method receives and returns.

Methods work on the solution as measured: dilution, units, limits and recoveries are not theirs.
"""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal, Self

import numpy as np

from app.analysis.stored_model import State
from app.schemas.base import Reason
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid, SpectraHeader
from app.solvers.types import Array, Mask, Progress

EMPTY_SPECTRUM = Reason(
    code="empty_spectrum", message="The spectrum is constant, or too much of it is missing."
)


@dataclass(frozen=True)
class Standards:
    """Corrected spectra, without the solvent blanks."""

    grid: Grid
    samples: list[SampleInfo]
    values: Array
    """(samples, *grid.shape); NaN where missing or masked."""
    analytes: list[str]
    units: list[str | None]
    references: Array
    """(samples, analytes); NaN where unknown, as for every background sample."""
    header: SpectraHeader | None = None
    """For a method that finds its analytes itself."""


@dataclass(frozen=True)
class Unknowns:
    """Corrected spectra on the model's grid. Their known concentrations are withheld."""

    ids: list[str]
    values: Array
    """(samples, *grid.shape); NaN where missing or masked. Background samples are included."""


@dataclass(frozen=True)
class Finding:
    """A reason to doubt or reject the samples that `where` marks."""

    code: str
    verdict: Literal["warning", "rejected"]
    message: str
    where: Mask

    @classmethod
    def of(cls, reason: Reason, verdict: Literal["warning", "rejected"], where: Mask) -> Self:
        return cls(reason.code, verdict, reason.message, where)


@dataclass(frozen=True)
class Estimates:
    """One analyte in every unknown. Each array has one entry per sample."""

    value: Array
    """NaN where there is none; a finding must then reject the sample."""
    standard_error: Array
    degrees_of_freedom: Array
    blank_error: Array | None
    """The standard error had the sample held no analyte; None where limits mean nothing."""
    blank_degrees_of_freedom: Array | None = None
    """Where they differ from the estimate's."""
    noise_error: Array | None = None
    """The random part of `blank_error`, where that also allows for bias. It sets the LOQ."""
    findings: list[Finding] = field(default_factory=list)
    diagnostics: dict[str, Array] = field(default_factory=dict)

    def rejected(self) -> Mask:
        masks = [finding.where for finding in self.findings if finding.verdict == "rejected"]
        return np.logical_or.reduce([np.zeros(len(self.value), bool), *masks])


class Predictor(State):
    """A method's fitted state. Subclasses carry a literal `family`, which tells them apart."""

    skips_missing_cells: ClassVar[bool] = False
    """Whether it can do without cells that the standards had, such as wider scatter."""

    def takes_new_blank(self) -> bool:
        """Whether unknowns may have a blank subtracted when the standards had none."""
        return False

    @abstractmethod
    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        """One entry for each analyte, in the calibration's order."""

    def operations_per_sample(self) -> int | None:
        """Roughly the multiplications one prediction takes; None where it iterates."""
        return None


@dataclass(frozen=True)
class Fitted:
    predictor: Predictor
    report: CalibrationReport
    means: list[float] | None = None
    """Each analyte's mean concentration, where that is not the mean of its references."""
