"""What all stored things and their lists share."""

from datetime import datetime
from typing import Generic, TypeVar

from app.schemas.base import Schema

Item = TypeVar("Item")


class Record(Schema):
    id: str
    created_at: datetime


class Page(Schema, Generic[Item]):
    items: list[Item]
    """Newest first."""
    next_cursor: str | None
    """Pass it as `cursor` for the next page; null on the last."""
