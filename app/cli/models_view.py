"""Showing calibrations, decompositions and previews."""

from collections.abc import Sequence

from app.cli.terminal import Cell, figure, say, table
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures
from app.schemas.multiway_reports import Profiles
from app.schemas.resources import Calibration, CalibrationItem, DatasetPreview, Decomposition
from app.schemas.series_reports import SeriesProfiles

_MOST_SAMPLES_SHOWN = 30


def show_calibration(calibration: Calibration) -> None:
    name, version = calibration.name, calibration.version
    say(f"{name}, version {version}, {_state(calibration)}: {calibration.id}")
    numeric = "From", "To", "Standards", "Components", "RMSEC", "RMSECV"
    rows = []
    for a in calibration.analytes:
        figures = *a.range, a.standards, a.components, a.rmsec, a.rmsecv
        rows.append(((a.name, a.unit or "", *figures, _recipe(calibration, a)), None))
    table(["Analyte", "Unit", *numeric, "Method"], rows, numeric)
    _remarks(calibration.notes, calibration.warnings)
    if calibration.error:
        say(f"FAILED: {calibration.error.detail}", "red")
    elif calibration.state == "draft" and calibration.status == "succeeded":
        say(f"To put it to use: assayd calibrations approve {calibration.id}")


def show_calibrations(items: list[CalibrationItem]) -> None:
    if not items:
        say("There are no such calibrations.")
        return
    headings = "Name", "Version", "State", "Method", "Analytes", "Warnings", "Made", "Id"
    rows = []
    for each in items:
        analytes = ", ".join(analyte.name for analyte in each.analytes)
        made = f"{each.created_at.astimezone():%Y-%m-%d %H:%M}"
        cells = each.name, each.version, _state(each), each.method.name, analytes
        colour = "green" if each.state == "approved" else None
        rows.append(((*cells, len(each.warnings), made, each.id), colour))
    table(headings, rows, ("Version", "Warnings"))


def show_decomposition(found: Decomposition) -> None:
    say(f"{found.method.name}, {figure(found.components)} components: {found.id}")
    figures = {
        "Explained variance %": found.explained_variance_percent,
        "Lack of fit %": found.lack_of_fit_percent,
        "Core consistency": found.core_consistency,
        "Ambiguity %": found.ambiguity_percent,
        "Iterations": found.iterations,
    }
    say(". ".join(f"{name}: {figure(v)}" for name, v in figures.items() if v is not None) + ".")
    if found.profiles:
        _show_profiles(found.profiles)
    for number, constants in enumerate([found.rate_constants or [], *(found.alternatives or [])]):
        if constants:
            title = "Fits as well" if number else "Rate constant"
            headings = title, "Step", f"Per {found.time_unit or 'time unit'}", "Standard error"
            rows = [(k.name, k.step, k.value, k.standard_error) for k in constants]
            table(headings, [(cells, None) for cells in rows], headings[2:])
    _remarks(found.notes, found.warnings)
    if found.converged is False:
        say("NOT CONVERGED: the fit stopped before it had settled.", "red")


def show_preview(preview: DatasetPreview) -> None:
    formats = ", ".join(dict.fromkeys(reading.format for reading in preview.readings))
    say(f"Samples: {preview.sample_count}. Kind: {preview.kind}. Read as: {formats}.")
    say(f"Signal: {preview.signal or 'not stated'}.")
    for axis in preview.axes:
        ends = f"{axis.points[0]:g} to {axis.points[-1]:g} {axis.unit or ''}".rstrip()
        say(f"{axis.name}: {ends}, {len(axis.points)} points")
    names = preview.analytes
    known = [f"{name} ({unit})" if (unit := preview.units.get(name)) else name for name in names]
    rows = [
        (s.id, s.role, s.group, s.dilution, *map(s.concentrations.get, names))
        for s in preview.samples
    ]
    _samples_table(["Sample", "Role", "Group", "Dilution", *known], rows, ["Dilution", *known])
    _remarks(preview.notes, [])


def _recipe(calibration: Calibration, analyte: AnalyteFigures) -> str:
    """`auto` may choose differently for each analyte."""
    steps = calibration.preprocessing if analyte.preprocessing is None else analyte.preprocessing
    method = analyte.method or calibration.method
    selection = getattr(method, "selection", None)
    return ", ".join(each.name for each in (*(steps or []), selection, method) if each)


def _state(version: Calibration | CalibrationItem) -> str:
    return version.state if version.status == "succeeded" else version.status.upper()


def _show_profiles(profiles: Profiles | SeriesProfiles) -> None:
    ways: list[tuple[str, list[float] | None, list[list[float]] | None]]
    if isinstance(profiles, SeriesProfiles):
        names = [species.name for species in profiles.species]
        ways = [(f"Peak ({profiles.axis_unit})", profiles.axis, profiles.spectra)]
    else:
        names = [str(number + 1) for number in range(len(profiles.scores))]
        ways = [
            ("Excitation peak (nm)", profiles.excitation_nm, profiles.excitation),
            ("Emission peak (nm)", profiles.emission_nm, profiles.emission),
            *((f"Peak in {axis.name}", axis.points, axis.profiles) for axis in profiles.axes or []),
        ]
        # In a Tucker model, the first profiles of two ways do not belong together.
        ways = [] if profiles.core else ways
    peaks = {
        heading: [f"{points[curve.index(max(curve, key=abs))]:g}" for curve in curves]
        for heading, points, curves in ways
        if points and curves and len(curves) == len(names)
    }
    if peaks:
        rows = zip(names, *peaks.values(), strict=True)
        table(["Component", *peaks], [(cells, None) for cells in rows], peaks)
    if profiles.scores:
        headings = [f"Score {name}" for name in names]
        scores = list(zip(profiles.sample_ids, *profiles.scores, strict=True))
        _samples_table(["Sample", *headings], scores, headings)


def _samples_table(headings: list[str], rows: Sequence[Sequence[Cell]], numeric: list[str]) -> None:
    table(headings, [(cells, None) for cells in rows[:_MOST_SAMPLES_SHOWN]], numeric)
    if len(rows) > _MOST_SAMPLES_SHOWN:
        say(f"... and {len(rows) - _MOST_SAMPLES_SHOWN} more; --json gives them all.")


def _remarks(notes: list[str], warnings: list[Reason]) -> None:
    say()
    for note in notes:
        say(f"Note: {note}")
    for warning in warnings:
        say(f"Warning, {warning.code}: {warning.message}", "yellow")
