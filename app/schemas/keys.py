"""Keys, and the roles that they carry."""

from datetime import datetime
from typing import Literal

from app.schemas.base import Label, Schema
from app.schemas.records import Record

KeyRole = Literal["instrument", "lims_reader", "analyst", "administrator"]


class KeyRequest(Schema):
    name: Label
    """The person or instrument, as the audit trail shows them. A second key of the same name
    stands for the same one, so that a key can be replaced."""
    role: KeyRole


class Key(KeyRequest, Record):
    revoked_at: datetime | None
    key: str | None = None
    """Shown once, when the key is made."""
