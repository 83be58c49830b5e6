"""Who did what, when and why."""

from datetime import datetime
from typing import Annotated

from pydantic import JsonValue, StringConstraints

from app.schemas.base import Schema

Why = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=2000, pattern=r"^[^\x00]*$"),
]


class Decision(Schema):
    reason: Why | None = None
    """For the audit trail."""


class ReasonedDecision(Schema):
    reason: Why
    """For the audit trail."""


class Signed(Schema):
    actor: str
    """The name of the key that was used."""
    created_at: datetime
    reason: str | None


class AuditEntry(Signed):
    action: str
    """Such as `calibration.approved`."""
    subject: str
    """The id of what it was done to."""
    details: dict[str, JsonValue]
