"""What validating a calibration reports. The fields are empty until its job has succeeded."""

from typing import Literal

from pydantic import Field

from app.schemas.base import Reason, Schema
from app.schemas.prediction_reports import Verdict


class SignificanceTest(Schema):
    statistic: float
    critical: float
    """The statistic is significant above this, at 5 %."""
    p_value: float
    significant: bool


class AnalyteStatistics(Schema):
    """Over the results that have a reference and were not rejected, in the undiluted sample.
    A figure is null where the samples are too few or too alike to give it."""

    analyte: str
    unit: str | None
    n: int
    rejected: int
    """How many more had a reference, and were rejected."""
    bias: float | None = None
    """The mean of predicted minus reference."""
    sep: float | None = None
    """The standard deviation of the errors, with n − 1 degrees of freedom."""
    rmsep: float | None = None
    expected_error: float | None = None
    """What the calibration claims, and `sep` is tested against."""
    r_prediction: float | None = None
    """The correlation of predicted with reference, r_p."""
    r_squared: float | None = None
    """One minus the squared errors over the references' squared deviations, so bias counts."""
    slope: float | None = None
    """Of the reference regressed on the prediction."""
    intercept: float | None = None
    rpd: float | None = None
    """The references' standard deviation over `sep`."""
    rpiq: float | None = None
    """Their interquartile range over `rmsep`."""
    coverage_percent: float | None = None
    """How many of the 95 % intervals hold the reference."""
    bias_test: SignificanceTest | None = None
    """Student's t against 0, two-sided."""
    slope_test: SignificanceTest | None = None
    """Student's t against 1, two-sided."""
    sep_test: SignificanceTest | None = None
    """F, one-sided."""
    coverage_test: SignificanceTest | None = None
    """The count of intervals that miss, against a binomial 5 %."""
    rejection_test: SignificanceTest
    """The count of rejected results, against a binomial 5 %."""
    suspect_references: list[str] = Field(default_factory=list)
    """The ids of samples with an ordinary spectrum and an extraordinary error. They count in
    every figure."""


class AnalyteValidation(AnalyteStatistics):
    passed: bool
    reasons: list[Reason]
    """Why it failed."""
    warnings: list[Reason]


class ValidatedSample(Schema):
    """One reference value beside its prediction. It is not a result to deliver."""

    sample_id: str
    analyte: str
    reference: float
    estimate: float | None
    standard_error: float | None
    interval: tuple[float, float] | None
    verdict: Verdict
    reasons: list[Reason]
    independent: bool
    """False for a sample that the calibration was fitted or transferred on."""


class ValidationOverview(Schema):
    passed: bool | None = None
    """Whether every analyte that had references passed."""
    reasons: list[Reason] = Field(default_factory=list)
    """Why it failed, over all analytes."""
    warnings: list[Reason] = Field(default_factory=list)
    error_convention: Literal["predicted_minus_reference"] = "predicted_minus_reference"
    """A positive bias means that the calibration reads high."""
    analytes: list[AnalyteValidation] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)


class ValidationReport(ValidationOverview):
    samples: list[ValidatedSample] = Field(default_factory=list)
