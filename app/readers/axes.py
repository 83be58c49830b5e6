"""Telling an axis from data, and making it ascending with a known unit."""

import re
from typing import get_args

import numpy as np

from app.errors import InvalidInput
from app.readers.faults import damaged, hint_conflict
from app.readers.limits import MOST_POINTS, refuse_over
from app.readers.parts import Array, Part, Scale
from app.schemas.base import LARGEST_NUMBER
from app.schemas.spectra_set import AxisUnit
from app.schemas.uploads import ReadingHints

_SHORTEST_NM = 150
_LONGEST_FLUORESCENCE_NM = 1100
_LONGEST_NIR_NM = 2800
_LONGEST_UV_VIS_NIR_NM = 3300
_UNITS = {
    "cm-1": r"cm\W{0,3}[1¹]|1 ?/ ?cm|wave ?numbers?|wellenzahl|raman shift|波数",
    "um": r"[uµμ]m|micro(n|met(er|re))s?",
    "nm": r"nm|nanomet(er|re)s?",
}


def unit_named(text: str) -> str | None:
    for unit, spelling in _UNITS.items():
        if re.search(rf"(?<![a-z])({spelling})(?![a-z])", text[:300].lower()):
            return unit
    return None


def is_monotonic(points: Array) -> bool:
    return bool((points[1:] > points[:-1]).all() or (points[1:] < points[:-1]).all())


def is_regular(points: Array) -> bool:
    """Monotonic, in steps that seldom jump."""
    if len(points) < 2 or not is_monotonic(points):
        return False
    steps = np.abs(np.diff(points))
    alike = (steps[1:] < 2.2 * steps[:-1]) & (steps[:-1] < 2.2 * steps[1:])
    return bool(alike.sum() >= 0.8 * len(alike) - (len(points) > 4))


def is_counting(points: Array) -> bool:
    """0, 1, 2 ... or 1, 2, 3 ..., either way."""
    return bool(points.min() in (0, 1) and (np.abs(np.diff(points)) == 1).all())


def is_spectral(points: Array) -> bool:
    """Could be wavelengths in nm, or wavenumbers."""
    return len(points) > 1 and bool(points.min() >= _SHORTEST_NM) and is_monotonic(points)


def in_fluorescence_range(points: Array) -> bool:
    return bool(points.min() >= _SHORTEST_NM and points.max() <= _LONGEST_FLUORESCENCE_NM)


def axis_needed(seen: str) -> InvalidInput:
    return InvalidInput(
        "axis_needed",
        f"{seen}. Give the wavelengths in the form field `axis`, such as 1100:2498:2, or send "
        "`axis_unit=index` to work with channel numbers.",
    )


def settle_axes(part: Part, hints: ReadingHints, notes: list[str]) -> None:
    for scale in part.scales:
        _check_points(scale, positive=part.kind == "eem")
    if part.kind == "eem":
        for scale, given in zip(part.scales, (hints.excitation_nm, hints.emission_nm), strict=True):
            if given and not _are_alike(np.sort(given), np.sort(scale.points)):
                raise _other_points(f"{scale.name}_nm", given, scale.points)
    stated = part.about.pop("axis_unit", None)
    if part.kind == "spectrum":
        if stated in get_args(AxisUnit) and not (hints.axis or hints.axis_unit):
            hints = hints.model_copy(update={"axis_unit": stated})
        part.scales = [_with_unit(part.scales[0], hints, notes)]
    for way, scale in enumerate(part.scales):
        points = scale.points
        if not (points[1:] > points[:-1]).all():
            order = points.argsort()
            points, part.values = points[order], part.values.take(order, axis=way + 1)
        if (repeats := np.flatnonzero(points[1:] == points[:-1])).size:
            these, again = (part.values.take(at, axis=way + 1) for at in (repeats, repeats + 1))
            if not np.array_equal(these, again) or len(repeats) > len(points) - 2:
                raise InvalidInput(
                    "duplicate_axis_point",
                    f"The {scale.name} holds {points[repeats[0]]:g} more than once. Keep one.",
                )
            points, part.values = (
                np.delete(points, repeats),
                np.delete(part.values, repeats, way + 1),
            )
        part.scales[way] = Scale(scale.name, points, scale.unit)


def _check_points(scale: Scale, *, positive: bool) -> None:
    refuse_over(len(scale.points), MOST_POINTS, f"points of {scale.name}")
    if len(scale.points) < 2:
        raise damaged(f"its {scale.name} has fewer than two points")
    lowest = 1 / LARGEST_NUMBER if positive else -LARGEST_NUMBER
    if (wrong := ~((scale.points >= lowest) & (scale.points <= LARGEST_NUMBER))).any():
        at = int(wrong.argmax())
        raise damaged(f"point {at + 1} of its {scale.name} is {scale.points[at]:g}")


def _with_unit(scale: Scale, hints: ReadingHints, notes: list[str]) -> Scale:
    points, unit = scale.points, scale.unit
    if unit == "um":
        points, unit = np.round(points * 1000, 9), "nm"
        notes.append("The axis was converted from µm to nm.")
    counted = unit == "index" or (unit is None and is_counting(points))
    if hints.axis:
        given = np.array(hints.axis)
        replaces = counted or (unit is None and not is_spectral(points))
        if len(given) != len(points) or not (replaces or _are_alike(given, points)):
            raise _other_points("axis", hints.axis, points)
        points, unit = given, None if counted else unit
    elif counted and hints.axis_unit != "index":
        raise axis_needed(
            f"The axis, {points[0]:g} to {points[-1]:g}, is neither wavelengths nor wavenumbers"
        )
    if unit and hints.axis_unit not in (None, unit):
        raise hint_conflict("axis_unit", hints.axis_unit, f"the file's axis is in {unit}")
    return Scale(scale.name, points, unit or hints.axis_unit or _guess_unit(points, notes))


def _are_alike(given: Array, own: Array) -> bool:
    return len(given) == len(own) and np.allclose(given, own, rtol=1e-3)


def _other_points(field: str, given: list[float], own: Array) -> InvalidInput:
    found = f"the file has {len(own)} points, from {own[0]:g} to {own[-1]:g}"
    return hint_conflict(field, f"{len(given)} points from {given[0]:g}", found)


def _guess_unit(points: Array, notes: list[str]) -> str:
    low, high = points.min(), points.max()
    if high > (_LONGEST_UV_VIS_NIR_NM if _SHORTEST_NM <= low <= 350 else _LONGEST_NIR_NM):
        unit = "cm-1"
    elif low >= _SHORTEST_NM:
        unit = "nm"
    else:
        raise InvalidInput(
            "axis_needed",
            f"The axis, {low:g} to {high:g}, has no unit, and its range suggests none. Send the "
            "form field `axis_unit` (nm, cm-1 or index), or other points in `axis`.",
        )
    notes.append(f"The axis has no unit, and was taken as {unit}; `axis_unit` sets it.")
    return unit
