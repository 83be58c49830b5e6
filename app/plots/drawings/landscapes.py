"""Contour maps of one sample with two or more axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from app.analysis.corrections.eem_axes import EemAxes
from app.analysis.views import landscapes
from app.analysis.views.landscapes import Stages
from app.analysis.views.regression import OnGrid
from app.plots import marks
from app.plots.canvas import HEIGHT
from app.plots.material import Material
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.spectra_set import Axis

_MISSING = "#d9dce1"
_LEVELS = 14
_MOST_POINTS = 300  # along an axis
_BELOW_SCATTER = 99  # percent of the cells


def as_measured(figure: Figure, material: Material) -> None:
    _draw(figure, landscapes.measured(material.spectra, material.order.sample))


def of_standard(figure: Figure, material: Material) -> None:
    sample, report = material.order.sample, material.calibration
    _draw(figure, landscapes.of_standard(material.spectra, sample, material.model, report))


def of_resolved(figure: Figure, material: Material) -> None:
    report = material.resolved
    assert isinstance(report, DecompositionReport)
    _draw(figure, landscapes.of_resolved(material.spectra, material.order.sample, report))


def of_unknown(figure: Figure, material: Material) -> None:
    stages = landscapes.of_unknown(
        material.spectra,
        material.order.sample,
        material.model,
        material.calibration,
        list(material.results),
    )
    _draw(figure, stages, ("The analytes, as found", "Remainder"))


def signed_map(axes: Axes, plane: OnGrid, label: str) -> None:
    """Cell by cell, with zero white."""
    down, across, values = _laid_out(axes, plane)
    most = np.nanmax(np.abs(values), initial=0) or 1
    cells = axes.pcolormesh(
        across, down, values, shading="nearest", cmap="RdBu_r", vmin=-most, vmax=most
    )
    cells.set_rasterized(True)
    axes.figure.colorbar(cells, label=label, aspect=25, pad=0.02)


def _draw(figure: Figure, stages: Stages, names: tuple[str, str] = ("Fitted", "Residual")) -> None:
    cut = _Cut(stages.corrected or stages.raw)
    figure.suptitle(marks.short(stages.sample_id, 60) + cut.description, fontweight="bold")
    raw = cut.of(stages.raw)
    if stages.corrected is None:
        _contours(figure.subplots(), raw, _levels(raw.values, _BELOW_SCATTER))
        return
    corrected, rows = cut.of(stages.corrected), 1 if stages.fitted is None else 2
    figure.set_figheight(0.9 * HEIGHT * rows)
    panels = figure.subplots(rows, 2, squeeze=False).ravel()
    for axes, title in zip(panels, ("Raw", "Corrected", *names), strict=False):
        axes.set_title(title)
    levels = _levels(corrected.values, 100)
    _contours(panels[0], raw, _levels(raw.values, _BELOW_SCATTER))
    _contours(panels[1], corrected, levels)
    if stages.fitted is not None:
        fitted = cut.of(OnGrid(stages.corrected.grid, stages.fitted))
        _contours(panels[2], fitted, levels)
        signed_map(panels[3], OnGrid(fitted.grid, corrected.values - fitted.values), "Difference")


class _Cut:
    """Of more than two axes: the plane through the highest cell, and an EEM if there is one."""

    def __init__(self, sample: OnGrid) -> None:
        count, eem = len(sample.grid.axes), EemAxes.of(sample.grid)
        self._ways = [way - 1 for way in eem.ways] if eem else [count - 2, count - 1]
        peak = np.unravel_index(np.nan_to_num(sample.values).argmax(), sample.values.shape)
        self._fixed = {
            way: (axis, axis.points[peak[way]])
            for way, axis in enumerate(sample.grid.axes)
            if way not in self._ways
        }
        self.description = "".join(
            f", {marks.short(axis.name)} {point:g} {marks.short(axis.unit or '')}".rstrip()
            for axis, point in self._fixed.values()
        )

    def of(self, sample: OnGrid) -> OnGrid:
        axes = sample.grid.axes
        nearest = [_nearest(axes[way], point) for way, (_, point) in self._fixed.items()]
        values = np.moveaxis(sample.values, self._ways, (-2, -1))[tuple(nearest)]
        return OnGrid(
            sample.grid.model_copy(update={"axes": [axes[w] for w in self._ways]}), values
        )


def _nearest(axis: Axis, point: float) -> int:
    return int(np.abs(np.array(axis.points) - point).argmin())


def _levels(values: NDArray[Any], percent: float) -> Any:
    seen = values[~np.isnan(values)]
    low, high = np.percentile(seen, [100 - percent, percent]) if seen.size else (0, 1)
    # Noise about zero would otherwise straddle a level, and speckle the whole floor.
    levels = np.asarray(MaxNLocator(_LEVELS).tick_values(low, high))
    return levels[levels >= 0] if -0.1 * high < low < 0 else levels


def _contours(axes: Axes, plane: OnGrid, levels: Any) -> None:
    down, across, values = _laid_out(axes, plane)
    if min(values.shape) < 2:
        filled: Any = axes.pcolormesh(across, down, values, shading="nearest")
    else:
        above = np.nanmax(values, initial=-np.inf) > levels[-1]
        floored = np.ma.masked_invalid(np.maximum(values, levels[0]))
        filled = axes.contourf(across, down, floored, levels, extend="max" if above else "neither")
    filled.set_rasterized(True)
    axes.figure.colorbar(filled, label="Intensity", aspect=25, pad=0.02)


def _laid_out(axes: Axes, plane: OnGrid) -> tuple[list[float], list[float], NDArray[Any]]:
    down, across = plane.grid.axes
    axes.set(xlabel=marks.axis_label(across), ylabel=marks.axis_label(down), facecolor=_MISSING)
    rows, columns = (slice(None, None, count // _MOST_POINTS + 1) for count in plane.values.shape)
    return down.points[rows], across.points[columns], plane.values[rows, columns]
