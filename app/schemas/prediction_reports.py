"""What a prediction reports. Values, intervals and limits refer to the undiluted sample."""

from typing import Literal

from pydantic import Field

from app.schemas.base import Reason, Schema
from app.schemas.quality import QcOutcome

Verdict = Literal["ok", "warning", "rejected"]
Qualifier = Literal["=", "<LOD", "<LOQ", "<range", ">range"]


class Recovery(Schema):
    kind: Literal["nominal", "spike"]
    percent: float
    standard_error_percent: float
    expected: float
    """The nominal concentration, or the amount added."""
    unspiked_estimate: float | None = None
    """Spikes: what was found in the sample before the addition."""


class Quantity(Schema):
    """One analyte in one sample."""

    sample_id: str
    analyte: str
    unit: str | None
    reported: str | None
    """The text to report, rounded to its uncertainty; null when rejected."""
    concentration: float | None
    """The estimate, or null when it is rejected or below the LOQ."""
    estimate: float | None
    """The signed number that the model gave; null when it gave none."""
    standard_error: float | None
    interval: tuple[float, float] | None
    """The 95 % prediction interval."""
    lod: float | None
    loq: float | None
    detected: bool | None
    """Whether the estimate exceeds the critical level; null where limits mean nothing."""
    qualifier: Qualifier
    recovery: Recovery | None
    verdict: Verdict
    reasons: list[Reason]
    dilution: float
    diagnostics: dict[str, float]
    """The method's own figures for this sample, such as `interferents` or `q_residual`."""


class JointTest(Schema):
    """The line of found on known, and whether its 95 % confidence ellipse holds the ideal line.
    A noisy method passes more easily, so read it beside the RMSEP."""

    intercept: float
    slope: float
    covariance: list[list[float]]
    """Of intercept and slope. The ellipse is where their squared distance is 2 `f_critical`."""
    f: float
    f_critical: float
    contains_ideal: bool


class AnalyteSummary(Schema):
    analyte: str
    n: int
    """How many results have a recovery."""
    rejected: int
    """How many results were rejected, and so count towards nothing here."""
    mean_recovery_percent: float | None
    sd_recovery_percent: float | None
    rmsep: float | None
    """Over the results whose concentration or spike is known, blanks included."""
    rep_percent: float | None
    """The same error as measured, over the mean concentration of the standards."""
    r_prediction: float | None = None
    """The correlation of found with known. It is blind to bias, so read it beside the RMSEP."""
    ellipse: JointTest | None
    """From three results with at least two known levels."""


class PredictionOverview(Schema):
    summary: list[AnalyteSummary] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """What was converted, aligned or left unused."""
    qc: QcOutcome | None = None
    """Null where the run has no control sample."""


class PredictionReport(PredictionOverview):
    results: list[Quantity]
    """By sample in the request's order, then by analyte in the calibration's."""


class EarlierResult(Schema):
    """The latest stored result of a sample that a spike refers to."""

    sample_id: str
    analyte: str
    estimate: float | None
    standard_error: float | None
    verdict: Verdict
