"""The components of a multilinear model, and what any resolution leaves."""

import numpy as np
from matplotlib.figure import Figure

from app.analysis.views.landscapes import ways_of
from app.plots import marks
from app.plots.canvas import BLUE, GREY, VERMILION
from app.plots.material import Material
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.multiway_reports import Profiles, TrilinearDiagnostics

_MOST_OUTLIERS_NAMED = 5


def profiles(figure: Figure, material: Material) -> None:
    found = material.resolved.profiles
    assert isinstance(found, Profiles)
    ways = [way for way in ways_of(found) if way.profiles]
    panels = figure.subplots(1, len(ways), squeeze=False)[0]
    key = {}
    for axes, way in zip(panels, ways, strict=True):
        marks.rule(axes, 0)
        for number, (name, profile) in enumerate(_in_order(material, way.profiles)):
            key[number] = axes.plot(way.points, profile, **marks.line_style(number))[0], name
        marks.along(axes, way)
    panels[0].set_ylabel("Loading (unit length)")
    marks.legend(figure, list(key.values()))


def scores(figure: Figure, material: Material) -> None:
    found = material.resolved.profiles
    assert isinstance(found, Profiles)
    axes = figure.subplots()
    places = marks.along_samples(axes, found.sample_ids)
    key = [
        (marks.points(axes, places, each, **marks.point_style(number)), name)
        for number, (name, each) in enumerate(_in_order(material, found.scores))
    ]
    marks.rule(axes, 0)
    axes.set_ylabel("Score")
    marks.legend(figure, key)


def scan(figure: Figure, material: Material) -> None:
    report = material.resolved
    assert isinstance(report.diagnostics, TrilinearDiagnostics)
    assert report.profiles
    trials = sorted(report.diagnostics.scan, key=lambda trial: trial.components or 0)
    counts, explained, consistency = np.array(
        [(t.components, t.explained_variance_percent, t.core_consistency) for t in trials], float
    ).T
    upper, lower = figure.subplots(2, sharex=True)
    upper.plot(counts, 100 - explained, "o-", color=BLUE)
    upper.set_ylabel("Unexplained (%)")
    marks.logarithmic(upper)
    lower.plot(counts, np.maximum(consistency, 0), "s-", color=VERMILION)
    lower.set(xlabel="Components", ylabel="Core consistency\n(%, at least 0)", ylim=(-8, 108))
    marks.whole_numbers(lower.xaxis)
    for axes in (upper, lower):
        chosen = axes.axvline(len(report.profiles.scores), color=GREY, linestyle="--", zorder=1)
    marks.legend(figure, [(chosen, "Chosen")])


def residuals(figure: Figure, material: Material) -> None:
    details = material.resolved.diagnostics
    assert details
    first, *others = figure.subplots(1, 1 + len(details.residuals))
    places = marks.along_samples(first, [sample.sample_id for sample in details.samples])
    squares = np.array([sample.residual_sum_of_squares for sample in details.samples])
    odd = np.array([sample.outlier for sample in details.samples])
    marks.points(first, places[~odd], squares[~odd], **marks.point_style(0))
    if odd.any():
        outliers = marks.points(first, places[odd], squares[odd], **marks.point_style(1))
        marks.legend(figure, [(outliers, "Outlier")])
    for row in np.flatnonzero(odd)[np.argsort(-squares[odd])[:_MOST_OUTLIERS_NAMED]]:
        marks.name_point(first, details.samples[row].sample_id, places[row], squares[row])
    first.set_ylabel("Residual sum of squares")
    for axes, way in zip(others, details.residuals, strict=True):
        axes.plot(way.points, np.array(way.root_mean_square, float), color=BLUE)
        axes.set_ylabel("Root mean square residual")
        marks.along(axes, way)
    for axes in (first, *others):
        axes.set_ylim(0, 1.05 * axes.get_ylim()[1])


def _in_order(material: Material, components: list[list[float]]) -> list[tuple[str, list[float]]]:
    """With their names, the analytes first and in the calibration's order."""
    report = material.resolved
    analytes = report.analytes if isinstance(report, CalibrationReport) else []
    names = {each.component: each.name for each in analytes if each.component is not None}
    names |= {at: f"Component {at + 1}" for at in range(len(components)) if at not in names}
    return [(name, components[at]) for at, name in names.items()]
