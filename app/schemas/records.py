"""What all stored things and their lists share."""

from datetime import datetime
from typing import Generic, TypeVar

from pydantic import ConfigDict, Field

from app.schemas.base import Schema

Item = TypeVar("Item")


class Record(Schema):
    id: str
    created_at: datetime


class Page(Schema, Generic[Item]):
    # Looking for the docstrings of each `Page[...]` would add half a second to every start.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[Item] = Field(description="Newest first.")
    next_cursor: str | None = Field(
        description="Pass it as `cursor` for the next page; null on the last."
    )
