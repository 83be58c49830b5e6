"""What the service stores and returns."""

from datetime import datetime
from typing import Generic, Literal, TypeVar

from pydantic import AwareDatetime, Field, JsonValue

from app.schemas.base import Schema
from app.schemas.decomposition_reports import DecompositionOverview, DecompositionReport
from app.schemas.prediction_reports import PredictionOverview, Quantity
from app.schemas.samples import Role
from app.schemas.specifications import CalibrationReference
from app.schemas.spectra import SetDescription
from app.schemas.spectra_set import Kind
from app.schemas.tasks import Failure, JobKind, Status
from app.schemas.transfers import VersionOverview, VersionReport
from app.schemas.validation_reports import ValidationOverview, ValidationReport

State = Literal["draft", "approved", "retired"]
Item = TypeVar("Item")


class Page(Schema, Generic[Item]):
    items: list[Item]
    """Newest first."""
    next_cursor: str | None
    """Pass it as `cursor` for the next page; null on the last."""


class Health(Schema):
    status: Literal["ok"]
    version: str


class Problem(Schema):
    """An error, as RFC 9457 lays out."""

    title: str
    status: int
    code: str
    """Stable, for programs."""
    detail: str
    """The cause and the remedy."""
    job_id: str | None = None
    """The job that failed on its data, where one did."""


class Record(Schema):
    id: str
    created_at: datetime


class Dataset(SetDescription, Record):
    kind: Kind
    sample_count: int
    shape: list[int]
    """The points on each axis."""
    analytes: list[str]
    """Those that some sample has a known value for."""


class JobState(Record):
    status: Status
    progress: float
    """From 0 to 1."""
    error: Failure | None
    started_at: datetime | None
    finished_at: datetime | None


class Job(JobState):
    kind: JobKind
    resource_id: str
    """What it computes. A transfer computes a calibration."""
    starts: int
    """More than one if a stop or a crash interrupted it."""


class Computed(JobState):
    job_id: str
    dataset_id: str


class CalibrationRecord(Computed):
    name: str
    version: int
    state: State
    kind: Kind
    approved_at: datetime | None
    """When it was last approved."""
    retired_at: datetime | None


class CalibrationItem(VersionOverview, CalibrationRecord):
    """A calibration without its arrays."""


class Calibration(VersionReport, CalibrationRecord):
    """One version of a calibration. Only its state ever changes."""


class DecompositionItem(DecompositionOverview, Computed):
    """A decomposition without its profiles."""


class Decomposition(DecompositionReport, Computed):
    """Spectra resolved into components."""


class CalibrationUse(Schema):
    calibration: CalibrationReference
    calibration_state: State
    """When the request was accepted. Results from a draft are for trials, not for release."""


class Provenance(Schema):
    """What the caller said about the sample, untouched."""

    role: Role
    group: str | None
    instrument: str | None
    measured_at: AwareDatetime | None
    metadata: dict[str, JsonValue] | None


class Result(Provenance, CalibrationUse, Quantity, Record):
    """One analyte in one sample. It never changes."""

    prediction_id: str


class PredictionItem(PredictionOverview, CalibrationUse, Computed):
    """A prediction without its results."""


class Prediction(PredictionItem):
    """The samples of one request, quantified."""

    results: list[Result] = Field(default_factory=list)
    """By sample in the request's order, then by analyte in the calibration's."""


class ValidationItem(ValidationOverview, CalibrationUse, Computed):
    """A validation without its samples."""


class ValidationRun(ValidationReport, CalibrationUse, Computed):
    """How one version of a calibration did on samples of known concentration."""
