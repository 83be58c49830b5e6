"""What a decomposition reports. The fields are empty until its job has succeeded."""

from pydantic import Field

from app.schemas.base import Reason
from app.schemas.multiway_reports import MultiwayDiagnostics, MultiwayProfiles
from app.schemas.series_reports import SeriesDiagnostics, SeriesFigures, SeriesProfiles
from app.schemas.specifications import DecompositionSpecification


class DecompositionOverview(DecompositionSpecification, SeriesFigures):
    """The options as resolved, and the figures that a list shows."""

    warnings: list[Reason] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """What was chosen or done without being asked, and why."""


class DecompositionReport(DecompositionOverview):
    profiles: MultiwayProfiles | SeriesProfiles | None = None
    diagnostics: MultiwayDiagnostics | SeriesDiagnostics | None = None
