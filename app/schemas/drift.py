"""Reference values that arrive after the results, and the control chart that they make."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from app.schemas.audit import Decision, Signed
from app.schemas.base import Label, Number, Schema
from app.schemas.specifications import CalibrationReference

Rule = Literal["past_action_limit", "two_of_three_past_warning", "nine_on_one_side"]


class ReferenceSample(Schema):
    id: Label
    concentrations: dict[Label, Number] = Field(min_length=1)
    """In the undiluted sample."""
    prediction_id: Label | None = None
    """Which run's results are meant. When absent, the latest for this sample id."""


class ReferencesRequest(Decision):
    samples: list[ReferenceSample] = Field(min_length=1, max_length=10_000)
    units: dict[Label, Label] = Field(default_factory=dict)
    """By analyte; the calibration's when absent."""


class AttachedReference(Signed):
    value: float
    """In the result's unit."""
    recovery_percent: float | None
    """Null where the result was rejected or the value is zero."""


class ChartPoint(Schema):
    result_id: str
    sample_id: str
    created_at: datetime
    reference: float
    estimate: float
    recovery_percent: float | None
    z: float
    """Estimate less reference, over the error that the result's interval claims. The warning
    limits are ±2, and the action limits ±3."""
    signals: list[Rule]


class ControlChart(Schema):
    analyte: str
    unit: str | None
    in_control: bool
    """The latest point gives no signal."""
    bias: float
    rmsep: float
    points: list[ChartPoint]
    """In the order of measurement; at most the latest thousand."""


class ControlCharts(Schema):
    calibration: CalibrationReference
    charts: list[ControlChart]
    """For each analyte that has reference values."""


class Alarm(Schema):
    calibration: CalibrationReference
    analyte: str
    points: list[ChartPoint]
    """Those that give a new signal."""


class Attached(AttachedReference):
    result_id: str
    sample_id: str
    analyte: str


class ReferencesOutcome(Schema):
    id: str
    attached: list[Attached]
    alarms: list[Alarm]
