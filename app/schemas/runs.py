"""A prediction as a run: with QC rules, and perhaps in place of an earlier one."""

from pydantic import Field

from app.schemas.audit import ReasonedDecision
from app.schemas.base import Label
from app.schemas.quality import QcRules
from app.schemas.specifications import PredictionOptions, PredictionSpecification


class Rerun(ReasonedDecision):
    prediction_id: Label


class RunOptions(PredictionOptions):
    supersedes: Rerun | None = None
    """Each result takes the place of that prediction's for the same sample id and analyte."""


class RunSpecification(RunOptions, PredictionSpecification):
    """As they stood when the request was accepted."""

    qc: QcRules
    notes: list[str] = Field(default_factory=list)
    """From reading the files."""
