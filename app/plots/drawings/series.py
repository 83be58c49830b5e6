"""A resolved series of one-way spectra: a reaction, or a chromatogram."""

import re

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from app.plots import marks
from app.plots.canvas import BLUE, GREY, HEIGHT
from app.plots.material import Material
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.series_reports import SeriesDiagnostics, SeriesFigures, SeriesProfiles, Species
from app.schemas.spectra_set import Axis

_MOST_RUNS = 12  # that get a panel each
_FEW = 10  # spectra in a run, which then get a mark each


def concentrations(figure: Figure, material: Material) -> None:
    found, axes = _profiles(material), figure.subplots()
    times, runs = np.array(found.times, float), _runs(found)
    has_times, amounts = not np.isnan(times).any(), np.array(found.scores)
    bands = np.array([ends.lower, ends.upper]) if (ends := found.score_bands) else None
    crowded, key = len(times) > marks.CROWD, {}
    for run in runs:
        rows = np.array(run)[np.argsort(times[run], kind="stable")] if has_times else np.array(run)
        x, marker = times[rows] if has_times else rows + 1, "." if len(rows) < _FEW else ""
        for number, amount in enumerate(amounts):
            style = marks.line_style(number)
            (key[number],) = axes.plot(x, amount[rows], marker=marker, rasterized=crowded, **style)
            if bands is not None:
                low, high = bands[:, number, rows]
                _shade(axes, x, low, high, style["color"]).set_rasterized(crowded)
    axes.set_xlabel(_time_label(material) if has_times else "Spectrum, in order")
    units = {_unit(each) for each in found.species}
    shared = units.pop() if len(units) == 1 else None
    is_amount = material.resolved.method.name == "mcr_als"
    axes.set_ylabel(marks.with_unit("Concentration", shared) if is_amount else "Score")
    if has_times and len(runs) > 1:
        axes.set_title(f"{len(runs)} runs, laid over each other")
    names = [marks.with_unit(_name(s), _unit(s) if units else None) for s in found.species]
    marks.legend(figure, list(zip(key.values(), names, strict=True)))


def spectra(figure: Figure, material: Material) -> None:
    found, axes = _profiles(material), figure.subplots()
    key: marks.Key = []
    for number, (species, spectrum) in enumerate(zip(found.species, found.spectra, strict=True)):
        style = marks.line_style(number)
        key.append((axes.plot(found.axis, spectrum, **style)[0], _name(species)))
        if bands := found.spectrum_bands:
            _shade(axes, found.axis, bands.lower[number], bands.upper[number], style["color"])
    marks.rule(axes, 0)
    marks.along(axes, Axis(name="axis", unit=found.axis_unit, points=found.axis))
    is_absolute = all(species.scale == "absolute" for species in found.species)
    axes.set_ylabel("Signal per unit of concentration" if is_absolute else "Signal (relative)")
    marks.legend(figure, key)


def singular_values(figure: Figure, material: Material) -> None:
    values, axes = np.array(_diagnostics(material).singular_values), figure.subplots()
    places, rank = np.arange(1, len(values) + 1), _figures(material).rank or 0
    species = marks.points(axes, places[:rank], values[:rank], color=BLUE, marker="o")
    rest = marks.points(axes, places[rank:], values[rank:], color=GREY, marker="o", mfc="none")
    axes.set(xlabel="Component", ylabel="Singular value")
    marks.whole_numbers(axes.xaxis)
    marks.logarithmic(axes)
    marks.legend(figure, [(species, f"{rank} species"), (rest, "Noise and drift")])


def evolving_factors(figure: Figure, material: Material) -> None:
    found, runs = _profiles(material), _diagnostics(material).efa or []
    time_of, shown = dict(zip(found.sample_ids, found.times, strict=True)), runs[:_MOST_RUNS]
    columns = min(len(shown), 2)
    rows = -(-len(shown) // columns)
    figure.set_figheight(HEIGHT * max(1, 0.75 * rows))
    for place, run in enumerate(shown, start=1):
        axes = figure.add_subplot(rows, columns, place)
        times = np.array([time_of[each] for each in run.sample_ids], float)
        has_times = not np.isnan(times).any()
        x = times if has_times else np.arange(1, len(times) + 1)
        forward = axes.plot(x, np.transpose(run.forward), **marks.line_style(0))
        backward = axes.plot(x, np.transpose(run.backward), **marks.line_style(1))
        noise = marks.rule(axes, run.threshold, color="black", linestyle=":")
        axes.set_xlabel(_time_label(material) if has_times else "Spectrum, in order")
        axes.set(ylabel="Singular value", title=marks.short(run.group or ""))
        axes.set_ylim(bottom=run.threshold / 5)
        marks.logarithmic(axes)
    if len(shown) < len(runs):
        figure.supxlabel(f"The first {len(shown)} of {len(runs)} runs")
    marks.legend(figure, [(forward[0], "Forward"), (backward[0], "Backward"), (noise, "Noise")])


def _shade(axes: Axes, x: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Artist:
    return axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)


def _profiles(material: Material) -> SeriesProfiles:
    found = material.resolved.profiles
    assert isinstance(found, SeriesProfiles)
    return found


def _diagnostics(material: Material) -> SeriesDiagnostics:
    found = material.resolved.diagnostics
    assert isinstance(found, SeriesDiagnostics)
    return found


def _figures(material: Material) -> SeriesFigures:
    report = material.resolved
    found = report if isinstance(report, DecompositionReport) else report.fit
    assert isinstance(found, SeriesFigures)
    return found


def _runs(found: SeriesProfiles) -> list[list[int]]:
    runs: dict[str | None, list[int]] = {}
    for row, group in enumerate(found.groups):
        runs.setdefault(group, []).append(row)
    return list(runs.values())


def _time_label(material: Material) -> str:
    return marks.with_unit("Time", _figures(material).time_unit)


def _unit(species: Species) -> str | None:
    return species.unit if species.scale == "absolute" else "relative"


def _name(species: Species) -> str:
    name = re.sub(r"^component_(\d+)$", r"Component \1", species.name)
    return name + (", collapsed" if species.collapsed else "")
