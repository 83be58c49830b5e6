"""Results, and how they hold up against known values."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from app.plots import marks
from app.plots.canvas import BLUE, GREEN, GREY, ORANGE, VERMILION
from app.plots.material import Material
from app.schemas.drift import ControlChart
from app.schemas.prediction_reports import PredictionOverview
from app.schemas.quality import AnalyteRules
from app.schemas.resources import Result
from app.schemas.runs import RunSpecification

_KINDS: dict[str, dict[str, Any]] = {
    "OK": {"color": BLUE, "marker": "o"},
    "Warning": {"color": ORANGE, "marker": "^"},
    "Below the LOQ": {"color": GREY, "marker": "v", "markerfacecolor": "white"},
}


def concentrations(figure: Figure, material: Material) -> None:
    results, axes = material.results, figure.subplots()
    time_of = {sample.id: sample.time for sample in material.header.samples}
    places = np.array([time_of[result.sample_id] for result in results], float)
    if np.isnan(places).any():
        places = marks.along_samples(axes, [result.sample_id for result in results])
    else:
        axes.set_xlabel(marks.with_unit("Time", material.header.time_unit))
    key: marks.Key = []
    kinds = [_kind_of(result) for result in results]
    for name, style in _KINDS.items():
        if rows := [row for row, kind in enumerate(kinds) if kind == name]:
            found = np.array([results[row].estimate for row in rows], float)
            bars = [results[row].interval or (np.nan, np.nan) for row in rows]
            key.append((marks.points(axes, places[rows], found, bars=bars, **style), name))
    if not key:
        marks.say(axes, "Every result was rejected.")
    axes.set_ylabel(marks.with_unit(material.analyte, results[0].unit))
    marks.legend(figure, key)


def recoveries(figure: Figure, material: Material) -> None:
    rules = RunSpecification.model_validate_json(material.parts["rules"]).qc
    own, axes = rules.analytes.get(material.analyte, AnalyteRules()), figure.subplots()
    windows = {
        "nominal": ("QC", own.recovery_percent or rules.recovery_percent),
        "spike": ("Spike", own.spike_recovery_percent or rules.spike_recovery_percent),
    }
    found = [(result.sample_id, result.recovery) for result in material.results if result.recovery]
    places = marks.along_samples(axes, [sample_id for sample_id, _ in found])
    percent, errors = np.array([(r.percent, r.standard_error_percent) for _, r in found]).T
    bars = percent[:, None] + 2 * errors[:, None] * [-1, 1]
    key: marks.Key = []
    for number, (kind, (name, window)) in enumerate(windows.items()):
        if rows := [row for row, (_, recovery) in enumerate(found) if recovery.kind == kind]:
            style = marks.point_style(number)
            drawn = marks.points(axes, places[rows], percent[rows], bars=bars[rows], **style)
            key.append((drawn, kind.capitalize()))
            if window:
                band = axes.axhspan(*window, color=style["color"], alpha=0.1, linewidth=0)
                key.append((band, f"{name} window, {window[0]:g} to {window[1]:g} %"))
    marks.rule(axes, 100)
    axes.use_sticky_edges = False
    axes.set_ylabel("Recovery (%)")
    marks.legend(figure, key)


def ellipse(figure: Figure, material: Material) -> None:
    summaries = PredictionOverview.model_validate_json(material.parts["report"]).summary
    test = next(s.ellipse for s in summaries if s.analyte == material.analyte)
    assert test
    variances, directions = np.linalg.eigh(test.covariance)
    turn, radii = np.linspace(0, 2 * np.pi, 200), np.sqrt(2 * test.f_critical * variances.clip(0))
    intercept, slope = directions * radii @ np.array([np.cos(turn), np.sin(turn)])
    axes = figure.subplots()
    (region,) = axes.fill(
        test.slope + slope, test.intercept + intercept, facecolor=(BLUE, 0.15), edgecolor=BLUE
    )
    found = marks.points(axes, [test.slope], [test.intercept], color=BLUE, marker="o")
    colour, where = (GREEN, "inside") if test.contains_ideal else (VERMILION, "outside")
    ideal = marks.points(axes, [1], [0], color=colour, marker="X", markersize=8)
    axes.set(xlabel="Slope", ylabel=marks.with_unit("Intercept", material.results[0].unit))
    axes.locator_params("x", nbins=6)
    marks.legend(figure, [(region, "95 % region"), (found, "Found"), (ideal, f"Ideal, {where}")])


def control_chart(figure: Figure, material: Material) -> None:
    chart, axes = ControlChart.model_validate_json(material.parts["chart"]), figure.subplots()
    places = marks.along_samples(axes, [point.sample_id for point in chart.points])
    z = np.array([point.z for point in chart.points])
    axes.plot(places, z, color=BLUE, linewidth=0.6)
    key = [(marks.points(axes, places, z, **marks.point_style(0)), "Result")]
    if rows := [row for row, point in enumerate(chart.points) if point.signals]:
        signals = marks.points(axes, places[rows], z[rows], markersize=7, **marks.point_style(1))
        key.append((signals, "Signal"))
    for sign in (-1, 1):
        warning = marks.rule(axes, 2 * sign, color=ORANGE, linestyle="--")
        action = marks.rule(axes, 3 * sign, color=VERMILION)
    marks.rule(axes, 0)
    axes.set_ylabel("(Result − reference) / standard error")
    marks.legend(figure, [*key, (warning, "Warning limit"), (action, "Action limit")])


def _kind_of(result: Result) -> str | None:
    if result.verdict == "rejected":
        return None
    if result.concentration is None:
        return "Below the LOQ"
    return "OK" if result.verdict == "ok" else "Warning"
