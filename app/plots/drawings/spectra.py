"""One-way spectra, laid over each other."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from numpy.typing import NDArray

from app.analysis.views import regression
from app.plots import marks
from app.plots.canvas import BLUE, ORANGE
from app.plots.material import Material
from app.schemas.calibration_reports import AnalyteFigures
from app.schemas.spectra_set import Axis

_MOST_SPECTRA = 200
_EXTREMES = 10
_MOST_CHANNELS = 2000


def as_measured(figure: Figure, material: Material) -> None:
    spectra, header = material.spectra, material.header
    rows = _shown(spectra.values)
    lines = _overlay(figure, header.grid.axes[0], spectra.values[rows], len(spectra.values))
    signal = (header.grid.signal or "signal").replace("_", " ")
    figure.axes[0].set_ylabel(marks.short(signal[0].upper() + signal[1:]))
    times = [header.samples[row].time for row in rows]
    if None not in times:
        _colour(figure, lines, times, marks.with_unit("Time", header.time_unit))


def preprocessed(figure: Figure, material: Material) -> None:
    known = {
        row: value / sample.dilution
        for row, sample in enumerate(material.header.samples)
        if sample.role != "solvent_blank"
        and (value := sample.concentrations.get(material.analyte)) is not None
    }
    # Transfer samples need no references.
    usable = list(known) or [r for r, s in enumerate(material.header.samples) if s.is_quantified]
    rows = [usable[at] for at in _shown(material.spectra.values[usable])]
    found = regression.preprocessed(material.model, material.analyte, material.spectra.select(rows))
    lines = _overlay(figure, found.grid.axes[0], found.values, len(usable))
    axes, figures = figure.axes[0], material.figures
    axes.set_ylabel("Preprocessed signal" if figures.preprocessing else "Signal (no steps apply)")
    marks.legend(figure, shade_selection(axes, figures))
    if known:
        label = marks.with_unit(figures.name, figures.unit)
        _colour(figure, lines, [known[row] for row in rows], label)


def shade_selection(axes: Axes, figures: AnalyteFigures) -> marks.Key:
    spans = [
        axes.axvspan(low, high, color=ORANGE, alpha=0.3, linewidth=0.8, zorder=0)
        for low, high in figures.selected_ranges or []
    ]
    return [(span, "Selected wavelengths") for span in spans[:1]]


def _shown(values: NDArray[Any]) -> list[int]:
    """An even share of the rows, and those furthest from it, which thinning must not hide."""
    if len(values) <= _MOST_SPECTRA:
        return list(range(len(values)))
    even = np.linspace(0, len(values) - 1, _MOST_SPECTRA - _EXTREMES).astype(int)
    usual = np.median(np.nan_to_num(values[even]), axis=0)
    blocks = (values[at : at + 100] - usual for at in range(0, len(values), 100))
    distances = np.concatenate([np.nansum(block**2, axis=1) for block in blocks])
    distances[even] = -1
    return np.union1d(even, np.argsort(distances)[-_EXTREMES:]).tolist()


def _overlay(figure: Figure, axis: Axis, values: NDArray[Any], total: int) -> LineCollection:
    axes, few = figure.subplots(), len(values) <= 10
    lines = LineCollection(
        list(np.stack(np.broadcast_arrays(*marks.with_gaps(axis, values)), axis=-1)),
        colors=BLUE,
        linewidths=1.1 if few else 0.6,
        alpha=0.9 if few else 0.6,
        rasterized=values.size > _MOST_CHANNELS,
    )
    axes.add_collection(lines)
    axes.autoscale_view()
    marks.along(axes, axis)
    if len(values) < total:
        axes.set_title(f"{len(values)} of {total} spectra, with the {_EXTREMES} most unusual")
    return lines


def _colour(figure: Figure, lines: LineCollection, by: list[Any], label: str) -> None:
    lines.set(array=np.array(by), cmap="viridis", edgecolor=None)
    figure.colorbar(lines, label=label, aspect=30, pad=0.02)
