"""The inside of a PLS model."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from app.analysis.views import regression
from app.plots import marks
from app.plots.canvas import BLUE, ORANGE, VERMILION
from app.plots.drawings.landscapes import signed_map
from app.plots.drawings.spectra import shade_selection
from app.plots.material import Material
from app.schemas.calibration_reports import AnalyteFigures

_MOST_NAMED = 5
_LIMITS: dict[str, tuple[str, dict[str, Any]]] = {
    "limit": ("Warning limit", {"color": ORANGE, "linestyle": "--", "linewidth": 1}),
    "rejection_limit": ("Rejection limit", {"color": VERMILION, "linewidth": 1}),
}


def error(figure: Figure, material: Material) -> None:
    figures = material.figures
    marks.legend(figure, _error_curve(figure, figures, figures.rmsecv_by_components or []))


def error_of_plain_pls(figure: Figure, material: Material) -> None:
    figures = material.figures
    errors = regression.errors_by_components(material.model, material.analyte, material.spectra)
    key = _error_curve(figure, figures, errors.tolist())
    if figures.rmsecv is not None:
        reported = [figures.components], [figures.rmsecv]
        drawn = marks.points(figure.axes[0], *reported, clip_on=False, **marks.point_style(1))
        key.append((drawn, "Reported RMSECV"))
    marks.legend(figure, key)


def _error_curve(figure: Figure, figures: AnalyteFigures, errors: list[float]) -> marks.Key:
    axes = figure.subplots()
    axes.plot(range(1, len(errors) + 1), errors, "o-", color=BLUE, markersize=3.5)
    chosen = axes.axvline(figures.components, color=VERMILION, linestyle="--", zorder=1)
    axes.set(xlabel="Components", ylabel=marks.with_unit("RMSECV", figures.unit))
    axes.set_ylim(0, 1.05 * max([*errors, figures.rmsecv or 0]) or 1)
    marks.whole_numbers(axes.xaxis)
    return [(chosen, f"Chosen: {figures.components}")]


def coefficients(figure: Figure, material: Material) -> None:
    found, axes = regression.coefficients(material.model, material.analyte), figure.subplots()
    unit = material.figures.unit
    label = marks.with_unit("Coefficient", unit and f"{unit} per unit of signal")
    if found.values.ndim > 1:
        signed_map(axes, found, label)
        return
    (axis,), key = found.grid.axes, shade_selection(axes, material.figures)
    # A channel that was selected alone has no neighbour to draw a line to.
    marker = "." if key else ""
    axes.plot(*marks.with_gaps(axis, found.values), color=BLUE, linewidth=1, marker=marker, ms=3)
    marks.rule(axes, 0)
    marks.along(axes, axis)
    axes.set_ylabel(label)
    marks.legend(figure, key)


def distances_of_standards(figure: Figure, material: Material) -> None:
    ids, found = regression.distances(material.model, material.analyte, material.spectra)
    _distances(figure, ids, found, rejected=np.zeros(len(ids), bool))


def distances_of_run(figure: Figure, material: Material) -> None:
    names = [
        f"{distance}{suffix}"
        for distance in ("t_squared", "q_residual")
        for suffix in ("", "_limit", "_rejection_limit")
    ]
    results = material.results
    found = {name: np.array([r.diagnostics.get(name, np.nan) for r in results]) for name in names}
    rejected = np.array([result.verdict == "rejected" for result in results])
    _distances(figure, [result.sample_id for result in results], found, rejected=rejected)


def _distances(
    figure: Figure, ids: list[str], found: dict[str, NDArray[Any]], *, rejected: NDArray[Any]
) -> None:
    """Rejected samples are marked, as the cause may be another distance than these two."""
    axes, t_squared, q = figure.subplots(), found["t_squared"], found["q_residual"]
    axes.set(xlabel="Hotelling's T²", ylabel="Q residual")
    if not np.isfinite(t_squared + q).any():
        marks.say(axes, "No spectrum could be placed in the model.")
        return
    marks.points(axes, t_squared[~rejected], q[~rejected], **marks.point_style(0))
    refused = marks.points(axes, t_squared[rejected], q[rejected], **marks.point_style(1))
    key = [(refused, "Rejected")] if rejected.any() else []
    for suffix, (name, style) in _LIMITS.items():
        limits = found[f"t_squared_{suffix}"][0], found[f"q_residual_{suffix}"][0]
        if np.isfinite(limits).all():
            axes.axvline(limits[0], **style)
            key.append((marks.rule(axes, limits[1], **style), name))
    with np.errstate(divide="ignore", invalid="ignore"):
        beyond = np.fmax(t_squared / found["t_squared_limit"], q / found["q_residual_limit"])
    for row in np.lexsort((-beyond, ~rejected))[:_MOST_NAMED]:
        if beyond[row] > 1 or (rejected[row] and np.isfinite(beyond[row])):
            marks.name_point(axes, ids[row], t_squared[row], q[row])
    axes.set_xlim(left=0)
    marks.logarithmic(axes)
    marks.legend(figure, key)
