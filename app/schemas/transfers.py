"""Transferring a calibration to another instrument: the options, and what is reported."""

from typing import Annotated, Literal, Self

from pydantic import Field, StrictBool, model_validator

from app.schemas.base import Schema
from app.schemas.calibration_reports import CalibrationOverview, CalibrationReport
from app.schemas.specifications import CalibrationReference


class AutoTransfer(Schema):
    """Whichever method the data allow and transfer samples that were left out favour."""

    name: Literal["auto"] = "auto"


class Bias(Schema):
    """Takes the mean error off each analyte's estimates."""

    name: Literal["bias"] = "bias"


class SlopeBias(Schema):
    """Corrects the slope as well, for each analyte where it differs significantly from 1."""

    name: Literal["slope_bias"] = "slope_bias"
    force_slope: StrictBool = False
    """Corrects the slope whatever its test says."""


class Pds(Schema):
    """Piecewise direct standardisation: makes spectra look like the original instrument's."""

    name: Literal["pds"] = "pds"
    window: Annotated[int, Field(strict=True, ge=1, le=101)] | None = None
    """An odd number of the calibration's channels; chosen when absent."""
    components: Annotated[int, Field(strict=True, ge=1, le=10)] | None = None
    """Of each window's regression; chosen when absent."""

    @model_validator(mode="after")
    def _window_fits(self) -> Self:
        if self.window and (self.window % 2 == 0 or self.window < (self.components or 1)):
            raise ValueError("Give an odd `window`, no smaller than `components`")
        return self


TransferMethod = Annotated[AutoTransfer | Bias | SlopeBias | Pds, Field(discriminator="name")]


class TransferSpecification(Schema):
    source: CalibrationReference
    """The version that was transferred."""
    method: TransferMethod
    original_dataset_id: str | None
    """The transfer samples on the original instrument, where the request gave them."""


class TransferredAnalyte(Schema):
    name: str
    compared_with: Literal["references", "original_predictions"]
    samples: int
    source_rmsecv: float
    error_before: float
    """The root mean square error of the source version on the new instrument's spectra."""
    intercept: float
    slope: float
    """A result is `intercept` + `slope` × the model's estimate."""


class TransferTrial(Schema):
    method: TransferMethod
    errors: list[float]
    """By analyte: the root mean square error on transfer samples that were left out."""


class TransferRecord(TransferSpecification):
    """Once the job has succeeded, `method` is as resolved."""

    analytes: list[TransferredAnalyte] = Field(default_factory=list)
    trials: list[TransferTrial] = Field(default_factory=list)


class VersionOverview(CalibrationOverview):
    transfer: TransferRecord | None = None
    """Where the version was made by transferring another."""


class VersionReport(CalibrationReport, VersionOverview):
    pass
