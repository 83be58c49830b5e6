"""A resolved series as a calibration. Its analytes are the species whose scale is fixed."""

from dataclasses import replace

import numpy as np

from app.analysis.contract import Fitted, Standards
from app.analysis.resolution import mcr
from app.analysis.resolution.judgement import reference_scatter
from app.analysis.resolution.mixture import Resolution, references_of
from app.analysis.resolution.predictor import OVERLAP, McrPredictor
from app.analysis.resolution.series import Series
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures, CalibrationReport, StandardFit
from app.schemas.parts import part
from app.schemas.series_reports import SeriesFigures
from app.schemas.specifications import CalibrationSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.least_squares import solve_rows
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.monitor import Monitor, Reading, fit_monitor
from app.solvers.resolution.principal import principal_components
from app.solvers.statistics.agreement import root_mean_square
from app.solvers.types import Array, Progress

_SPARE_SPECTRA, _SPARE_CHANNELS = 5, 2
_BETWEEN_EXTREMES = 0.2  # extremes are sought in a few samples, and fall short between them
_RANGE_ERRORS = 4.0  # so that noise does not put the same batch above its own range
# No interval could be vouched for after one of these.
_FATAL = (
    "undetermined_constants",
    "collapsed_component",
    "ambiguity_not_measured",
    "poor_fit",
    "negative_spectra",
    "references_disagree",
    "unidentified_species",
)


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    assert standards.header
    spectra = SpectraSet(standards.header, standards.values)
    series, resolution, found = mcr.resolve(spectra, specification, progress)
    _check(series, resolution, found.warnings)
    dilution = np.array([[sample.dilution] for sample in series.samples])
    values, amounts = series.values / dilution, resolution.shown.concentrations / dilution
    monitor = _monitor(series, resolution, values, dilution)
    reading, analytes = monitor.read(values), np.flatnonzero(~resolution.is_relative).tolist()
    references = references_of(series.samples, resolution.names) / dilution
    units = mcr.units_of(series, resolution)
    report = CalibrationReport(
        method=found.method,
        preprocessing=found.preprocessing,
        analytes=[
            _figures(resolution.names[at], units[at], at, reading, references[:, at])
            for at in analytes
        ],
        standards=[
            StandardFit(
                sample_id=series.samples[row].id,
                analyte=resolution.names[at],
                reference=references[row, at],
                fitted=reading.amounts[row, at],
                cross_validated=None,
            )
            for at in analytes
            for row in series.as_sent[~np.isnan(references[series.as_sent, at])]
        ],
        profiles=found.profiles,
        fit=part(found, SeriesFigures),
        diagnostics=found.diagnostics,
        warnings=found.warnings,
        notes=found.notes,
    )
    predictor = McrPredictor(
        channels=series.channels,
        chain=series.chain,
        monitor=monitor,
        species=analytes,
        heights=amounts.max(axis=0),
        degrees_of_freedom=len(values) - len(resolution.names),
        lacks_species=series.rank.species > len(resolution.names),
    )
    return Fitted(predictor, report, means=amounts.mean(axis=0)[analytes].tolist())


def _check(series: Series, resolution: Resolution, warnings: list[Reason]) -> None:
    if resolution.is_relative.all():
        raise InvalidInput(
            "no_references",
            "Nothing fixes the scale, so the profiles are not concentrations. Give `closure`, "
            "`kinetics.initial`, or `concentrations` of the species for some samples.",
        )
    count, (samples, channels) = len(resolution.names), series.values.shape
    if samples < count + _SPARE_SPECTRA or channels < count + _SPARE_CHANNELS:
        raise InvalidInput(
            "too_few_standards",
            f"To learn the noise beside {count} species takes {count + _SPARE_SPECTRA} spectra of "
            f"{count + _SPARE_CHANNELS} channels, and there are {samples} of {channels}.",
        )
    messages = {warning.code: warning.message for warning in warnings}
    if code := next((code for code in _FATAL if code in messages), None):
        raise InvalidInput(code, f"This resolution cannot be a calibration. {messages[code]}")


def _monitor(series: Series, resolution: Resolution, values: Array, dilution: Array) -> Monitor:
    count, spectra = len(resolution.names), resolution.unbiased.spectra
    principal = series.principal if (dilution == 1).all() else principal_components(values)
    noise = principal.noise(count)
    if series.rank.species > count:
        noise = replace(noise, pattern=OVERLAP * noise.pattern)
    elif resolution.method.kinetics:  # the scatter about the scheme shows what the noise does
        noise = replace(noise, pattern=0)
    read = solve_rows(spectra.T @ spectra, values @ spectra)
    misfit = np.sqrt(np.mean((read - resolution.shown.concentrations / dilution) ** 2, axis=0))
    mixings = [
        solve_rows(other.spectra.T @ other.spectra, spectra.T @ other.spectra)
        for other in resolution.others or []
    ]
    if not resolution.method.kinetics:
        mixings = [each + _BETWEEN_EXTREMES * (each - np.eye(count)) for each in mixings]
    misfit = np.maximum(misfit, reference_scatter(series, resolution) / dilution.min())
    return fit_monitor(values, Bilinear(read, spectra), mixings, noise, misfit)


def _figures(
    name: str, unit: str | None, at: int, reading: Reading, references: Array
) -> AnalyteFigures:
    misses = (reading.amounts[:, at] - references)[~np.isnan(references)]
    return AnalyteFigures(
        name=name,
        unit=unit,
        range=(0, (reading.amounts + _RANGE_ERRORS * reading.error)[:, at].max()),
        standards=len(misses),
        components=reading.amounts.shape[1],
        rmsec=root_mean_square(misses) if len(misses) > reading.amounts.shape[1] else None,
        rmsecv=None,
        component=at,
    )
