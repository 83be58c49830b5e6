"""Numbers, times and names as the pages show them."""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

import numpy as np
from markupsafe import Markup

from app.schemas.base import Schema
from app.schemas.calibration_reports import StandardFit
from app.schemas.resources import Result
from app.schemas.spectra_set import Axis

_NOTHING = "–"
_COLLECTIONS = {
    "cal": "calibrations",
    "dat": "datasets",
    "dec": "decompositions",
    "pre": "predictions",
    "res": "results",
    "val": "validations",
}
_NAMES = {
    **{name: name.upper() for name in ("parafac", "swanrf", "atld", "dtld", "blls", "pls", "pds")},
    **{name: name.upper() for name in ("pca", "efa", "jade", "snv", "msc", "emsc", "cars", "qc")},
    "auto": "Automatic",
    "upls": "U-PLS",
    "npls": "N-PLS",
    "sipls": "siPLS",
    "bagging_pls": "Bagging PLS",
    "boosting_pls": "Boosting PLS",
    "local_pls": "Local PLS",
    "mcr_als": "MCR-ALS",
    "fastica": "FastICA",
    "savitzky_golay": "Savitzky–Golay",
    "eem": "EEM",
    "ok": "OK",
    "qc_blank": "QC blank",
    "lims_reader": "LIMS reader",
    "t_squared": "T²",
    "t_squared_limit": "T² limit",
    "t_squared_rejection_limit": "T² rejection limit",
    "calibration.succeeded": "Calibration fitted",
    "calibration.drift": "Drift signalled",
    "calibration.qc_changed": "QC rules changed",
}
# A message quotes the user's own text, in which a backtick is just a backtick.
_QUOTED_OR_CODE = re.compile(r"(?<!\w)'.*?'(?!\w)|`([^`]+)`")


def address(resource_id: str) -> str:
    """Of a resource's page; empty if it has none."""
    collection = _COLLECTIONS.get(resource_id.partition("_")[0])
    return f"/{collection}/{resource_id}" if collection else ""


def label(name: str) -> str:
    """Of one of the service's own names, never of a user's."""
    return _NAMES.get(name) or re.sub("[_.]", " ", name).capitalize()


def number(value: float | None, digits: int = 3) -> str:
    """To that many significant digits, but never fewer than its whole part has."""
    if value is None:
        return _NOTHING
    if value == 0:
        return "0"
    if not 1e-6 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    return fixed(value, max(0, digits - 1 - math.floor(math.log10(abs(value)))))


def given(value: float | None) -> str:
    """A number that someone typed, without the digits that binary storage has added."""
    if value is None or not 1e-6 <= abs(value) < 1e9:
        return number(value, 6)
    return np.format_float_positional(value, 6, fractional=False, trim="-")


def fixed(value: float | None, decimals: int = 1) -> str:
    return _NOTHING if value is None else f"{value:z.{decimals}f}"


def percent(value: float | None, decimals: int = 1) -> str:
    return _NOTHING if value is None else f"{fixed(value, decimals)}\N{NO-BREAK SPACE}%"


def interval(result: Result) -> str:
    """To the places of the reported value, where there is one."""
    if result.interval is None or result.concentration is None:
        return _NOTHING
    decimals = len((result.reported or "").partition(".")[2])
    return " to ".join(fixed(end, decimals) for end in result.interval)


def moment(time: datetime | None) -> str:
    return _NOTHING if time is None else f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def extent(axis: Axis) -> str:
    unit = {"cm-1": " cm⁻¹", "index": "", None: ""}.get(axis.unit, f" {axis.unit}")
    ends = f"{given(axis.points[0])} to {given(axis.points[-1])}{unit}"
    return f"{ends}, {counted(len(axis.points), 'point')}"


def options(chosen: Schema, *, defaults: bool = False) -> str:
    """A method or a step, with the options that differ from their defaults, or with all."""
    shown = chosen.model_dump(exclude_none=True, exclude_defaults=not defaults, exclude={"name"})
    for field in shown:
        if isinstance(inner := getattr(chosen, field), Schema):
            shown[field] = options(inner, defaults=defaults)
    listed = plain({field.replace("_", " "): value for field, value in shown.items()})
    if not (name := getattr(chosen, "name", None)):
        return listed
    return f"{label(name)} ({listed})" if listed else label(name)


def plain(value: Any) -> str:
    """Any part of a JSON document, without its punctuation."""
    match value:
        case dict():
            shown = {name: text for name, each in value.items() if (text := _nested(each))}
            return ", ".join(f"{name}: {text}" for name, text in shown.items())
        case list() | tuple():
            return ", ".join(map(_nested, value))
        case bool():
            return "yes" if value else "no"
        case float():
            return given(value)
    return _NOTHING if value is None else str(value)


def _nested(value: Any) -> str:
    text = plain(value)
    return f"[{text}]" if text and isinstance(value, dict | list | tuple) else text


def prose(message: str) -> Markup:
    """A message, with its `option` names set as code."""
    marked, done = Markup(), 0
    for match in _QUOTED_OR_CODE.finditer(message):
        if match[1]:
            marked += message[done : match.start()] + Markup("<code>%s</code>") % match[1]
            done = match.end()
    return marked + message[done:]


def paired(names: list[str]) -> list[tuple[str, str]]:
    """For a list to choose from."""
    return [(name, label(name)) for name in names]


def worst_first(standards: list[StandardFit]) -> list[StandardFit]:
    def error(each: StandardFit) -> float:
        found = each.fitted if each.cross_validated is None else each.cross_validated
        return abs(found - each.reference)

    return sorted(standards, key=error, reverse=True)


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        *(number, given, fixed, percent, interval, extent, counted, moment),
        *(address, label, paired, options, plain, prose, worst_first),
    )
}
