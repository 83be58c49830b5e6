"""What a job is asked to compute, apart from its data. Requests extend these."""

from typing import Annotated, Literal

from pydantic import Field, StrictBool

from app.schemas.base import Schema
from app.schemas.methods import Auto, CalibrationMethod, DecompositionMethod
from app.schemas.multiway_methods import Parafac
from app.schemas.prediction_reports import EarlierResult
from app.schemas.preprocessing import Scatter, Step


class Validation(Schema):
    """Samples of one `group`, and duplicate spectra, always stay in one fold."""

    folds: Annotated[int, Field(strict=True, ge=2, le=100_000)] | Literal["loo"] | None = None
    """A count, or `loo` to leave out one sample or group at a time."""
    test_fraction: Annotated[float, Field(strict=True, gt=0, le=0.5)] | None = None
    """PLS family: Kennard-Stone picks the standards to calibrate on, and this share is left over
    to give `rmsep` and `r_prediction`."""


class Treatment(Schema):
    scatter: Scatter = "auto"
    """For EEMs: `auto` finds and masks scatter, `none` leaves it in, or give the bands."""
    preprocessing: Annotated[list[Step], Field(max_length=20)] | None = None
    """When absent, `auto` chooses and a named method gets none."""


class CalibrationSpecification(Treatment):
    method: CalibrationMethod = Auto()
    validation: Validation | None = None
    """When absent: ten folds, or one for each sample or group where there are fewer."""


class DecompositionSpecification(Treatment):
    method: DecompositionMethod = Parafac()


class CalibrationReference(Schema):
    id: str
    name: str
    version: int


class PredictionOptions(Schema):
    standard_addition: StrictBool = False
    """Reads each sample that has spiked portions in the request from the slope of those, so that
    quenching by its matrix cancels."""


class PredictionSpecification(PredictionOptions):
    earlier: list[EarlierResult] = Field(default_factory=list)
    """Fixed when the request is accepted, so that a second run gives the same recoveries."""
