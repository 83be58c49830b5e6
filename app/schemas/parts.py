"""Taking from a model the part that one of its bases describes."""

from typing import TypeVar

from app.schemas.base import Schema

Part = TypeVar("Part", bound=Schema)


def part(whole: Schema, schema: type[Part]) -> Part:
    return schema(**{name: getattr(whole, name) for name in schema.model_fields})
