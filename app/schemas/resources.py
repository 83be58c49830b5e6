"""What the service stores and returns."""

from datetime import datetime
from typing import Literal

from pydantic import AwareDatetime, Field, JsonValue

from app.schemas.audit import AuditEntry, Signed
from app.schemas.base import Schema
from app.schemas.decomposition_reports import DecompositionOverview, DecompositionReport
from app.schemas.drift import AttachedReference
from app.schemas.prediction_reports import PredictionOverview, Quantity
from app.schemas.quality import QcRules
from app.schemas.records import Record
from app.schemas.replays import ReplayReport
from app.schemas.samples import Role, SampleInfo
from app.schemas.specifications import CalibrationReference
from app.schemas.spectra import SetDescription
from app.schemas.spectra_set import Axis, Kind
from app.schemas.tasks import Failure, JobKind, Status
from app.schemas.transfers import VersionOverview, VersionReport
from app.schemas.uploads import FileReading
from app.schemas.validation_reports import ValidationOverview, ValidationReport

State = Literal["draft", "approved", "retired"]
RunDelivery = Literal["deliverable", "held", "released", "draft"]


class Health(Schema):
    status: Literal["ok"]
    version: str


class Readiness(Health):
    workers: int
    """How many jobs the live worker processes can run at once."""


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


class DatasetDescription(SetDescription):
    kind: Kind
    sample_count: int
    shape: list[int]
    """The points on each axis."""
    analytes: list[str]
    """Those that some sample has a known value for."""
    notes: list[str]
    """What was assumed or changed in reading its files."""


class DatasetPreview(DatasetDescription):
    """What was understood of an upload."""

    axes: list[Axis]
    samples: list[SampleInfo]
    readings: list[FileReading]


class StoredFile(Schema):
    number: int
    """`GET /v1/datasets/{id}/files/{number}` returns it as it was sent."""
    name: str
    size: int
    sha256: str


class DatasetItem(DatasetDescription, Record):
    """A dataset without its files."""

    created_by: str


class Dataset(DatasetItem):
    files: list[StoredFile]
    readings: list[FileReading]


class JobState(Record):
    created_by: str
    """The name of the key that asked for it."""
    software_version: str
    """The release of assayd that computed it."""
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
    qc: QcRules


class CalibrationItem(VersionOverview, CalibrationRecord):
    """A calibration without its arrays."""


class Calibration(VersionReport, CalibrationRecord):
    """One version of a calibration. Only its state and its QC rules ever change."""

    history: list[AuditEntry]
    """Who did what to it, when and why; oldest first."""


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


class Delivered(Schema):
    result_id: str
    calibration_name: str
    has_value: bool
    """It, or one that it replaced, was not rejected."""


class Superseded(Schema):
    result_id: str
    """In the feed and in deliveries, the last that went there."""
    reason: str
    delivered: Delivered | None
    """The last of those it replaces that went to the LIMS, as a held one does not."""


class Standing(Schema):
    """What has happened to a result since it was stored."""

    held: bool = False
    """Its run failed a QC check, and has not been released."""
    superseded_by: str | None = None
    """The result of a rerun, which takes its place."""
    reference: AttachedReference | None = None
    """The latest reference value that arrived afterwards."""


class Result(Standing, Provenance, CalibrationUse, Quantity, Record):
    """One analyte in one sample. Only `held`, `superseded_by` and `reference` ever change."""

    prediction_id: str
    supersedes: Superseded | None = None


class FeedPage(Schema):
    items: list[Result]
    """Oldest first. A rejected result comes without any number."""
    next_cursor: str
    """Keep it, and pass it as `cursor` for what has come since."""
    has_more: bool


class PredictionItem(PredictionOverview, CalibrationUse, Computed):
    """A prediction without its results."""

    delivery: RunDelivery
    """Whether its results go to a LIMS: not from a `draft`, nor while `held` by a failed check."""
    release: Signed | None


class Prediction(PredictionItem):
    """The samples of one request, quantified."""

    results: list[Result] = Field(default_factory=list)
    """By sample in the request's order, then by analyte in the calibration's."""


class ValidationItem(ValidationOverview, CalibrationUse, Computed):
    """A validation without its samples."""


class ValidationRun(ValidationReport, CalibrationUse, Computed):
    """How one version of a calibration did on samples of known concentration."""


class Replay(ReplayReport, Computed):
    """A result, computed again from its stored spectra and calibration version."""

    result_id: str
