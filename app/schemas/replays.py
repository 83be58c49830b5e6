"""What recomputing a result reports. The fields are empty until its job has succeeded."""

from pydantic import Field

from app.schemas.base import Schema
from app.schemas.prediction_reports import Quantity


class ReplayReport(Schema):
    agrees: bool | None = None
    """The verdict, qualifier and reasons are the same, and the numbers to a thousandth of the
    standard error."""
    differences: list[str] = Field(default_factory=list)
    """The fields that disagree."""
    stored: Quantity | None = None
    recomputed: Quantity | None = None
