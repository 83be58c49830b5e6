"""What fitting a calibration reports. The fields are empty until its job has succeeded."""

from pydantic import Field

from app.schemas.base import Reason, Schema
from app.schemas.methods import RegressionMethod
from app.schemas.multiway_reports import Profiles, TrilinearDiagnostics, TrilinearFigures
from app.schemas.preprocessing import Step
from app.schemas.series_reports import SeriesDiagnostics, SeriesFigures, SeriesProfiles
from app.schemas.specifications import CalibrationSpecification


class AnalyteFigures(Schema):
    """Errors are in the analyte's unit, in the solution as measured."""

    name: str
    unit: str | None
    range: tuple[float, float]
    """The concentrations that the calibration covers."""
    standards: int
    """How many samples had a reference value."""
    components: int
    rmsec: float | None
    """Root mean square error on the standards; null when there are too few to show one."""
    rmsecv: float | None
    """The same on standards that were left out of the fit."""
    r_squared: float | None = None
    r_calibration: float | None = None
    """PLS: the correlation of the standards' fitted values with their references."""
    r_cross_validation: float | None = None
    """The same for standards that were left out of the fit."""
    rmsecv_by_components: list[float] | None = None
    """PLS: the cross-validated error with 1, 2, ... components."""
    test_samples: int | None = None
    """With `test_fraction`: how many standards were kept out, and the figures on those."""
    rmsep: float | None = None
    r_prediction: float | None = None
    method: RegressionMethod | None = None
    """PLS: as resolved for this analyte."""
    preprocessing: list[Step] | None = None
    selected_ranges: list[tuple[float, float]] | None = None
    """With a `selection`: the runs of channels that give the value, in the axis's unit."""
    component: int | None = None
    """Resolving methods: which list under `profiles` is this analyte's, counted from 0."""
    slope: float | None = None
    """Trilinear methods: score per unit of concentration."""
    intercept: float | None = None


class StandardFit(Schema):
    """How the model describes one reference value, in the solution as measured."""

    sample_id: str
    analyte: str
    reference: float
    fitted: float
    cross_validated: float | None


class Contender(Schema):
    """A method that `auto` tried, with its own search repeated in every fold."""

    analyte: str
    method: RegressionMethod
    preprocessing: list[Step]
    searches_preprocessing: bool
    """If so each fold chose its own, and `preprocessing` is the choice on all the standards."""
    rmsecv: float
    finished: bool
    """False if it fell far behind, and its error is that of the first folds only."""
    chosen: bool


class CalibrationOverview(CalibrationSpecification):
    """The options as resolved, and the figures that a list shows."""

    analytes: list[AnalyteFigures] = Field(default_factory=list)
    warnings: list[Reason] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    """What was chosen or done without being asked, and why."""


class CalibrationReport(CalibrationOverview):
    standards: list[StandardFit] = Field(default_factory=list)
    selected_wavelengths: dict[str, list[float]] = Field(default_factory=dict)
    """By analyte, where a `selection` was made."""
    leaderboard: list[Contender] = Field(default_factory=list)
    profiles: Profiles | SeriesProfiles | None = None
    fit: TrilinearFigures | SeriesFigures | None = None
    """Trilinear methods: the fit of the standards, each scaled by its own noise. `mcr_als`: the
    figures of its decomposition, with any rate constants."""
    diagnostics: TrilinearDiagnostics | SeriesDiagnostics | None = None
