"""Which plots a resource has, in the order of reading."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from app.plots import catalogue as plots
from app.plots.catalogue import Plot
from app.schemas import methods
from app.schemas.calibration_reports import AnalyteFigures, CalibrationOverview, CalibrationReport
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.multiway_reports import Profiles, TrilinearDiagnostics
from app.schemas.prediction_reports import PredictionOverview
from app.schemas.series_reports import SeriesDiagnostics
from app.schemas.spectra_set import Kind
from app.schemas.transfers import VersionReport
from app.schemas.validation_reports import ValidationOverview

_WITH_COEFFICIENTS = (methods.Pls, methods.BaggingPls, methods.EemPls, methods.Blls)


@dataclass(frozen=True)
class Offer:
    plot: Plot
    analyte: str | None = None


def of_dataset(kind: Kind) -> Iterator[Offer]:
    yield Offer(plots.SPECTRA if kind == "spectrum" else plots.RAW_LANDSCAPE)


def of_calibration(kind: Kind, report: VersionReport, charted: Collection[str]) -> Iterator[Offer]:
    """`charted` are the analytes that have later reference values."""
    for analyte in report.analytes:
        method = analyte.method or report.method
        is_one_way = isinstance(method, methods.OneWayPls)
        due = {
            plots.STANDARDS: analyte.standards > 0,
            plots.CONTROL_CHART: analyte.name in charted,
            plots.ERROR: bool(analyte.rmsecv_by_components),
            plots.PLAIN_ERROR: is_one_way and not (analyte.rmsecv_by_components or report.transfer),
            plots.STANDARD_DISTANCES: _has_distances(report, analyte),
            plots.COEFFICIENTS: isinstance(method, _WITH_COEFFICIENTS),
            plots.PREPROCESSED: is_one_way,
        }
        yield from _due(due, analyte.name)
    yield from _of_components(report)
    yield Offer(plots.SPECTRA if kind == "spectrum" else plots.STANDARD_LANDSCAPES)


def of_decomposition(kind: Kind, report: DecompositionReport) -> Iterator[Offer]:
    yield from _of_components(report)
    yield Offer(plots.SPECTRA if kind == "spectrum" else plots.RESOLVED_LANDSCAPES)


def of_prediction(
    kind: Kind, calibration: CalibrationOverview, run: PredictionOverview
) -> Iterator[Offer]:
    for analyte, summary in zip(calibration.analytes, run.summary, strict=True):
        due = {
            plots.CONCENTRATIONS: True,
            plots.RECOVERIES: summary.n > 0,
            plots.FOUND: summary.n > 1,
            plots.ELLIPSE: summary.ellipse is not None,
            plots.RUN_DISTANCES: _has_distances(calibration, analyte),
        }
        yield from _due(due, analyte.name)
    yield Offer(plots.SPECTRA if kind == "spectrum" else plots.UNKNOWN_LANDSCAPES)


def of_validation(validation: ValidationOverview) -> Iterator[Offer]:
    return (Offer(plots.VALIDATED, each.analyte) for each in validation.analytes if each.n)


def _of_components(report: CalibrationReport | DecompositionReport) -> Iterator[Offer]:
    profiles, details = report.profiles, report.diagnostics
    is_series = isinstance(details, SeriesDiagnostics)
    is_mixture = report.method.name == "mcr_als"
    return _due(
        {
            plots.PROFILES: isinstance(profiles, Profiles) and profiles.core is None,
            plots.TUCKER_PROFILES: isinstance(profiles, Profiles) and profiles.core is not None,
            plots.SCORES: isinstance(profiles, Profiles) and bool(profiles.scores),
            plots.SCAN: isinstance(details, TrilinearDiagnostics) and len(details.scan) > 1,
            plots.TIME_PROFILES: is_mixture,
            plots.PURE_SPECTRA: is_mixture,
            plots.SERIES_SCORES: is_series and not is_mixture,
            plots.SERIES_LOADINGS: is_series and not is_mixture,
            plots.EFA: isinstance(details, SeriesDiagnostics) and bool(details.efa),
            plots.RESIDUALS: details is not None,
            plots.SINGULAR_VALUES: is_series,
        }
    )


def _has_distances(calibration: CalibrationOverview, analyte: AnalyteFigures) -> bool:
    if isinstance(calibration.method, methods.EemPls):
        return not calibration.method.rbl
    return isinstance(analyte.method, methods.OneWayPls)


def _due(due: dict[Plot, bool], analyte: str | None = None) -> Iterator[Offer]:
    return (Offer(plot, analyte) for plot, applies in due.items() if applies)
