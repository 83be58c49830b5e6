"""The query parameters of each route. As in a body, an unknown one is refused."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError, field_validator

from app.schemas.base import Label, Schema, in_utc
from app.schemas.deliveries import CsvLayout, DecimalMark, Delimiter, DeliveryStatus, Event
from app.schemas.prediction_reports import Verdict
from app.schemas.requests import Name
from app.schemas.resources import RunDelivery, State
from app.schemas.spectra_set import Kind
from app.schemas.tasks import JobKind, Status

Moment = Annotated[datetime, AfterValidator(in_utc)]
Seconds = Annotated[float, Field(ge=0, le=3600)]


class NoQuery(Schema):
    pass


class FormatQuery(Schema):
    format: Literal["json", "csv"] = "json"


class ActionQuery(Schema):
    wait: Seconds = 0
    """Accepted as on every POST, though this one has no job to wait for."""


class ReadQuery(Schema):
    wait: Seconds = 0
    """How many seconds to wait for the job to finish."""


class SubmitQuery(Schema):
    wait: Seconds = 30
    """How many seconds to wait for the job to finish before answering 202."""


class PageQuery(Schema):
    limit: int = Field(100, ge=1, le=1000)
    cursor: Annotated[str, Field(pattern=r"^[0-9]{1,18}$")] | None = None
    """The `next_cursor` of the page before."""
    created_after: Moment | None = None
    """Inclusive. A date, or a time without an offset, is in UTC."""
    created_before: Moment | None = None
    """Exclusive."""


class StatusQuery(PageQuery):
    status: Status | None = None


class JobQuery(StatusQuery):
    kind: JobKind | None = None


class CalibrationQuery(StatusQuery):
    name: Label | None = None
    analyte: Label | None = None
    kind: Kind | None = None
    method: Label | None = None
    """As resolved, so not `auto`."""
    instrument: Label | None = None
    """One that measured any of the standards."""
    state: State | None = None


class UseQuery(StatusQuery):
    calibration: Label | None = None
    """An id, or a name for all its versions."""


class ResultQuery(PageQuery):
    sample_id: Label | None = None
    analyte: Label | None = None
    calibration: Label | None = None
    """An id, or a name for all its versions."""
    verdict: Verdict | None = None


class PredictionQuery(UseQuery):
    delivery: RunDelivery | None = None


_NEEDED_COLUMNS = "result_id", "qualifier", "verdict", "supersedes"


def _headings(text: str | None) -> Any:
    if text is None:
        return None
    pairs = (column.partition(":") for column in text.split(","))
    return {name.strip(): heading or name.strip() for name, _, heading in pairs}


class FeedQuery(FormatQuery):
    cursor: Annotated[str, Field(pattern=r"^(0|[0-9]{1,18}-[0-9a-f]{8})$")] = "0"
    """The `next_cursor` that was last kept. For CSV it is in the header `Next-Cursor`."""
    limit: int = Field(100, ge=1, le=10_000)
    columns: Annotated[str, Field(max_length=5000)] | None = None
    """For CSV: the columns in order, each with a heading if you wish, as in
    `result_id,sample_id:SampleID,analyte,reported:Result,qualifier,verdict,supersedes`."""
    delimiter: Delimiter = ","
    decimal_mark: DecimalMark = "."

    @field_validator("columns")
    @classmethod
    def _known_columns(cls, columns: str | None) -> str | None:
        try:
            CsvLayout(columns=_headings(columns))
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        if columns and not set(_NEEDED_COLUMNS) <= _headings(columns).keys():
            needed = ", ".join(f"`{name}`" for name in _NEEDED_COLUMNS)
            raise ValueError(f"Without {needed}, a result may look better than it is")
        return columns

    def layout(self) -> CsvLayout:
        return CsvLayout(
            columns=_headings(self.columns),
            delimiter=self.delimiter,
            decimal_mark=self.decimal_mark,
        )


class DeliveryQuery(PageQuery):
    destination_id: Label | None = None
    event: Event | None = None
    status: DeliveryStatus | None = None
    held_back: bool | None = None
    """Whether any of its results were held back."""


class AuditQuery(PageQuery):
    actor: Label | None = None
    action: Label | None = None
    subject: Label | None = None


class ComparisonQuery(Schema):
    other: Label
    """An id, or a name for its approved version."""


class ImportQuery(ActionQuery):
    name: Name | None = None
    """When absent, the name in the file."""
