"""`mcr_als`: resolving a series with or without a kinetic model, and judging the outcome."""

import numpy as np

from app.analysis.magnitudes import check_magnitude
from app.analysis.resolution import kinetic, soft
from app.analysis.resolution.description import describe, extended
from app.analysis.resolution.judgement import bands, judge, recoveries, widths
from app.analysis.resolution.mixture import Resolution, referenced_names
from app.analysis.resolution.series import Series, prepare_series
from app.analysis.signals import canonical
from app.analysis.units import conversion_factor
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.series_methods import McrAls
from app.schemas.series_reports import Species
from app.schemas.specifications import CalibrationSpecification, DecompositionSpecification
from app.schemas.spectra_set import SpectraSet, magnitude
from app.schemas.spectrum_steps import KubelkaMunk, ToAbsorbance
from app.solvers.resolution.schemes import parse_scheme
from app.solvers.types import Progress

_NOT_ADDITIVE = ("transmittance", "reflectance")


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    return resolve(spectra, specification, progress)[2]


def resolve(
    spectra: SpectraSet,
    specification: CalibrationSpecification | DecompositionSpecification,
    progress: Progress,
) -> tuple[Series, Resolution, DecompositionReport]:
    method = specification.method
    assert isinstance(method, McrAls)
    aside = [*method.known_spectra.values(), *method.compare_with]
    series = prepare_series(spectra, specification.preprocessing, aside)
    _check_additive(series)
    _check_scales(series, method)
    if method.kinetics:
        resolution = kinetic.resolve(series, method, method.kinetics, progress)
    else:
        resolution = soft.resolve(series, method, progress)
    return series, resolution, _report(series, resolution)


def _check_additive(series: Series) -> None:
    signal = series.header.grid.signal or ""
    is_converted = any(isinstance(step, ToAbsorbance | KubelkaMunk) for step in series.steps)
    if canonical(signal).startswith(_NOT_ADDITIVE) and not is_converted:
        raise InvalidInput(
            "signal_mismatch",
            f"The spectra of a mixture's species do not add up as '{signal}'. Add the step "
            "'to_absorbance'.",
        )


def _check_scales(series: Series, method: McrAls) -> None:
    """The pure spectra are the signal over the concentrations, and get squared."""
    kinetics, closure = method.kinetics, method.closure
    given = [
        closure if isinstance(closure, dict) else {"": closure or 0},
        *([kinetics.initial or {}, *kinetics.initial_by_group.values()] if kinetics else []),
    ]
    sizes = [max(each.values(), default=0) for each in given] + [
        max(abs(sample.concentrations.get(name) or 0) for sample in series.samples)
        for name in referenced_names(series.samples)
    ]
    for size in filter(None, sizes):
        check_magnitude("The concentrations", size)
        check_magnitude("The spectra per unit of concentration", magnitude(series.values) / size)


def _report(series: Series, resolution: Resolution) -> DecompositionReport:
    spread = widths(resolution)
    species = [
        Species(
            name=name,
            scale="relative" if resolution.is_relative[at] else "absolute",
            unit=None if resolution.is_relative[at] else unit,
            collapsed=bool(resolution.collapsed[at]),
            ambiguity_percent=None if spread is None else spread[at],
        )
        for at, (name, unit) in enumerate(
            zip(resolution.names, units_of(series, resolution), strict=True)
        )
    ]
    report = describe(series, resolution.method, resolution.shown, species)
    found = recoveries(series, resolution)
    return extended(
        report,
        resolution.warnings + judge(series, resolution, spread),
        profiles=bands(series, resolution),
        diagnostics=resolution.diagnostics | {"recoveries": found},
        ambiguity_percent=None if spread is None else float(np.max(spread)),
        notes=report.notes + resolution.notes + _notes(series, resolution),
        **resolution.figures,
    )


def units_of(series: Series, resolution: Resolution) -> list[str | None]:
    """Closure and a scheme add the species up, so they must share one."""
    units, method = [series.header.units.get(n) for n in resolution.names], resolution.method
    if method.closure is None and method.kinetics is None:
        return units
    shared = next(filter(None, units), None)
    for name, unit in zip(resolution.names, units, strict=True):
        if conversion_factor(name, unit, shared) != 1:
            raise InvalidInput(
                "unit_mismatch",
                f"'{name}' is in '{unit}' and another species in '{shared}', but a mass balance "
                "adds them up. Give all in one molar unit.",
            )
    return [shared] * len(units)


def _notes(series: Series, resolution: Resolution) -> list[str]:
    method, notes = resolution.method, []
    names = parse_scheme(method.kinetics.scheme).species if method.kinetics else resolution.names
    if unused := [name for name in referenced_names(series.samples) if name not in names]:
        notes.append(
            f"The known values of {quoted(unused)} were not used: no species has that name."
        )
    if method.nonnegative and not method.nonnegative_spectra:
        notes.append("The spectra were allowed below zero.")
    return notes
