"""Predicted against reference, with the errors beside it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from app.plots import marks
from app.plots.canvas import GREY
from app.plots.material import Material
from app.schemas.validation_reports import ValidationReport

_FAR = 3.5  # robust standard deviations, beyond which a point is named
_MOST_NAMED = 4


@dataclass(frozen=True)
class _Point:
    sample_id: str
    known: float
    found: float
    interval: tuple[float, float] | None = None


def of_standards(figure: Figure, material: Material) -> None:
    own = [each for each in material.calibration.standards if each.analyte == material.analyte]
    groups = {
        "Cross-validated": [
            _Point(each.sample_id, each.reference, each.cross_validated)
            for each in own
            if each.cross_validated is not None
        ],
        "Fitted": [_Point(each.sample_id, each.reference, each.fitted) for each in own],
    }
    _draw(figure, groups, ("Reference", "Predicted"), material.analyte, material.figures.unit)


def of_validation(figure: Figure, material: Material) -> None:
    report = ValidationReport.model_validate_json(material.parts["report"])
    groups: dict[str, list[_Point]] = {"Independent": [], "Also a standard": []}
    for each in report.samples:
        is_shown = each.analyte == material.analyte and each.verdict != "rejected"
        if is_shown and each.estimate is not None:
            point = _Point(each.sample_id, each.reference, each.estimate, each.interval)
            groups["Independent" if each.independent else "Also a standard"].append(point)
    unit = next(each.unit for each in report.analytes if each.analyte == material.analyte)
    _draw(figure, groups, ("Reference", "Predicted"), material.analyte, unit)


def of_run(figure: Figure, material: Material) -> None:
    groups: dict[str, list[_Point]] = {"Nominal": [], "Spike": []}
    for result in material.results:
        if recovery := result.recovery:
            found = recovery.expected * recovery.percent / 100
            interval = result.interval if recovery.kind == "nominal" else None
            point = _Point(result.sample_id, recovery.expected, found, interval)
            groups[recovery.kind.capitalize()].append(point)
    _draw(figure, groups, ("Known", "Found"), material.analyte, material.results[0].unit)


def _draw(
    figure: Figure,
    groups: dict[str, list[_Point]],
    words: tuple[str, str],
    analyte: str,
    unit: str | None,
) -> None:
    line, errors = figure.subplots(1, 2, sharex=True)
    key: marks.Key = []
    for number, (name, points) in enumerate((n, p) for n, p in groups.items() if p):
        known, found = np.array([(point.known, point.found) for point in points]).T
        bars = np.array([point.interval or (np.nan, np.nan) for point in points])
        style: dict[str, Any] = marks.point_style(number)
        style |= {"markerfacecolor": "none", "markeredgewidth": 0.8, "zorder": 1.5} if key else {}
        drawn = marks.points(line, known, found, bars=bars, **style)
        marks.points(errors, known, found - known, bars=bars - known[:, None], **style)
        for row in [] if key else _far(found - known):
            marks.name_point(errors, points[row].sample_id, known[row], (found - known)[row])
        key.append((drawn, name))
    low = line.dataLim.x0
    ideal = line.axline((low, low), slope=1, color=GREY, linewidth=0.8, zorder=1)
    marks.rule(errors, 0)
    for axes, word in ((line, words[1]), (errors, f"{words[1]} − {words[0].lower()}")):
        axes.set_xlabel(marks.with_unit(f"{words[0]} {marks.short(analyte, 30)}", unit))
        axes.set_ylabel(marks.with_unit(word, unit))
    marks.legend(figure, [*key, (ideal, "Ideal")])


def _far(errors: Any) -> list[int]:
    off = np.abs(errors - np.median(errors))
    spread = 1.4826 * np.median(off)
    return [row for row in np.argsort(-off)[:_MOST_NAMED] if off[row] > _FAR * spread > 0]
