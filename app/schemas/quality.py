"""The checks on a run's control samples."""

from typing import Literal

from pydantic import Field

from app.schemas.audit import Decision
from app.schemas.base import Bounds, Label, PositiveNumber, Schema


class Windows(Schema):
    recovery_percent: Bounds | None = (80.0, 120.0)
    """For samples with the role `qc`. Null turns the check off."""
    spike_recovery_percent: Bounds | None = (70.0, 130.0)
    """For spiked samples, except in standard addition. Null turns the check off."""


class AnalyteRules(Schema):
    """What is left out falls back on the calibration's rules."""

    recovery_percent: Bounds | None = None
    spike_recovery_percent: Bounds | None = None
    blank_limit: PositiveNumber | None = None
    """The most that a `qc_blank` may hold, in the analyte's unit. When absent, its LOQ."""


class QcRules(Windows):
    analytes: dict[Label, AnalyteRules] = Field(default_factory=dict)


class QcChange(Decision):
    qc: QcRules


class QcCheck(Schema):
    kind: Literal["qc", "spike", "blank"]
    sample_id: str
    analyte: str | None
    passed: bool
    message: str


class QcOutcome(Schema):
    passed: bool
    checks: list[QcCheck]
