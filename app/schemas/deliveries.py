"""Where results are sent, in what layout, and the log of sending them."""

from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, HttpUrl, JsonValue, StrictBool, model_validator

from app.schemas.base import Label, Schema
from app.schemas.records import Record
from app.schemas.requests import Name

Event = Literal["results.ready", "run.held", "calibration.drift"]
DeliveryStatus = Literal["pending", "delivered", "failed"]
Delimiter = Literal[",", ";", "\t", "|"]
DecimalMark = Literal[".", ","]
Column = Literal[
    "result_id",
    "sample_id",
    "analyte",
    "concentration",
    "reported",
    "qualifier",
    "unit",
    "standard_error",
    "interval_low",
    "interval_high",
    "lod",
    "loq",
    "recovery_percent",
    "verdict",
    "reasons",
    "role",
    "instrument",
    "measured_at",
    "created_at",
    "calibration",
    "calibration_version",
    "prediction_id",
    "supersedes",
    "superseded_by",
]


class CsvLayout(Schema):
    """A row for each sample and analyte."""

    name: Literal["csv"] = "csv"
    columns: Annotated[dict[Column, Label], Field(min_length=1)] | None = None
    """The heading of each column to write, in order. When absent, all under their own names.
    A result that these would show as better than it is is held back."""
    delimiter: Delimiter = ","
    decimal_mark: DecimalMark = "."


class SenaiteLayout(Schema):
    """SENAITE's two-dimensional CSV. What it would corrupt is held back."""

    name: Literal["senaite"] = "senaite"


class Webhook(Schema):
    kind: Literal["webhook"]
    url: HttpUrl
    events: list[Event] = Field(default=list(get_args(Event)), min_length=1)

    @model_validator(mode="after")
    def _no_password(self) -> Self:
        if self.url.username or self.url.password:
            raise ValueError("Leave the user and password out of `url`, and check the signature")
        return self


def _absolute(path: str) -> str:
    if not PurePath(path).is_absolute():
        raise ValueError("Give the whole path, as every worker sees it")
    return path


class Folder(Schema):
    kind: Literal["folder"]
    path: Annotated[Label, AfterValidator(_absolute)]
    layout: Annotated[CsvLayout | SenaiteLayout, Field(discriminator="name")] = CsvLayout()


class AnalyteMapping(Schema):
    keyword: Label | None = None
    """What the LIMS calls the analyte."""
    unit: Label | None = None
    """What the LIMS expects. A result that does not convert exactly is held back."""


class DestinationSettings(Schema):
    name: Label
    target: Annotated[Webhook | Folder, Field(discriminator="kind")]
    calibrations: Annotated[list[Name], Field(min_length=1)] | None = None
    """The names whose results and events it gets; all when absent."""
    analytes: dict[Label, AnalyteMapping] = Field(default_factory=dict)
    """If any are listed, the results of others are held back."""
    paused: StrictBool = False
    """Its deliveries are logged as failed, and can be sent later."""

    @model_validator(mode="after")
    def _keywords_differ(self) -> Self:
        keywords = [mapping.keyword or name for name, mapping in self.analytes.items()]
        if len(set(keywords)) < len(keywords):
            raise ValueError("Two analytes have the same keyword")
        return self


class Destination(DestinationSettings, Record):
    secret: str | None = None
    """A webhook's signing secret. Shown once, when the destination is made."""


class Attempt(Schema):
    at: datetime
    succeeded: bool
    outcome: str
    """The receiver's status, the file's name, or what went wrong."""


class HeldBack(Schema):
    result_id: str
    sample_id: str
    analyte: str
    reason: str


class DeliveryLog(Schema):
    data: dict[str, JsonValue]
    """What the event is about."""
    attempts: list[Attempt] = Field(default_factory=list)
    held_back: list[HeldBack] = Field(default_factory=list)
    """Results that this destination would have misread. Someone must enter them by hand."""


class Delivery(DeliveryLog, Record):
    """One message to one destination. Its id is the `webhook-id`, also when it is sent again."""

    destination_id: str
    event: Event
    status: DeliveryStatus
    resends: int
    tries: int
    """Since it was last resent."""
    next_attempt_at: datetime | None


class Resent(Schema):
    id: str
    """The destination's."""
    count: int
