"""The query parameters of each route. As in a body, an unknown one is refused."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from app.schemas.base import Label, Schema
from app.schemas.prediction_reports import Verdict
from app.schemas.resources import State
from app.schemas.spectra_set import Kind
from app.schemas.tasks import JobKind, Status


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("Give a time between the years 1 and 9999") from None


Moment = Annotated[datetime, AfterValidator(_in_utc)]
Seconds = Annotated[float, Field(ge=0, le=3600)]


class NoQuery(Schema):
    pass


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
