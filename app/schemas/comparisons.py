"""Two versions of a calibration, side by side."""

from pydantic import JsonValue

from app.schemas.base import Schema
from app.schemas.resources import CalibrationItem, ValidationItem


class Side(Schema):
    calibration: CalibrationItem
    validation: ValidationItem | None
    """Its latest that succeeded."""


class Difference(Schema):
    field: str
    """Such as `method.components` or `analytes.moisture.rmsecv`."""
    this: JsonValue
    other: JsonValue


class StandardsChange(Schema):
    """By sample id, going from the other version to this one."""

    added: list[str]
    removed: list[str]
    changed: list[str]
    """In their spectrum or their known values."""


class Comparison(Schema):
    this: Side
    other: Side
    differences: list[Difference]
    standards: StandardsChange
