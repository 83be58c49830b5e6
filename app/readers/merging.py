"""Bringing the spectra of several files onto one grid."""

from collections import Counter

import numpy as np

from app.errors import InvalidInput
from app.readers.entries import Entry
from app.readers.faults import listed
from app.readers.limits import refuse_too_many_values
from app.readers.parts import Array, Part, Scale
from app.readers.resampling import interpolate, slack

_LEAST_OVERLAP = 0.95
_MOST_STEP_RATIO = 2.1


def merge(entries: list[Entry], notes: list[str]) -> tuple[list[Scale], Array]:
    """On the grid that most samples have, over the range that all of them cover."""
    firsts = {id(entry.part): entry for entry in reversed(entries)}
    parts = [firsts[key].part for key in dict.fromkeys(id(entry.part) for entry in entries)]
    files = [firsts[id(part)].file.name for part in parts]
    if len(parts) == 1:
        return parts[0].scales, np.ascontiguousarray(parts[0].values)
    grids = [tuple(scale.points.tobytes() for scale in part.scales) for part in parts]
    samples: Counter[tuple[bytes, ...]] = Counter()
    for grid, part in zip(grids, parts, strict=True):
        samples[grid] += len(part.values)
    model = grids.index(samples.most_common(1)[0][0])
    for part, file in zip(parts, files, strict=True):
        _check_alike(part, file, parts[model], files[model])
    scales = [_covered(parts[model], parts, way, files) for way in range(len(parts[0].scales))]
    refuse_too_many_values(len(entries) * int(np.prod([len(s.points) for s in scales])))
    if len(samples) > 1:
        moved = [file for file, grid in zip(files, grids, strict=True) if grid != grids[model]]
        notes.append(
            f"The grids differ. {listed(moved)}: interpolated onto the grid of '{files[model]}', "
            f"over the range that all cover: {'; '.join(map(_described, scales))}."
        )
    return scales, np.concatenate([_onto(part, scales) for part in parts])


def _described(scale: Scale) -> str:
    points = scale.points
    return f"{scale.name} {points[0]:g}–{points[-1]:g} {scale.unit or ''} in {len(points)} points"


def _check_alike(part: Part, file: str, model: Part, model_file: str) -> None:
    if len(part.scales) != len(model.scales) or not all(map(_is_near, part.scales, model.scales)):
        own, usual = (", ".join(map(_described, each.scales)) for each in (part, model))
        raise _grids_differ(f"'{file}' has {own}, and '{model_file}' has {usual}")


def _is_near(scale: Scale, model: Scale) -> bool:
    own, usual = scale.points, model.points
    if (scale.name, scale.unit) != (model.name, model.unit):
        return False
    if scale.unit not in ("nm", "cm-1") or np.array_equal(own, usual):
        return np.array_equal(own, usual)
    (own_low, own_high), (low, high) = slack(own), slack(usual)
    overlap = (min(own_high, high) - max(own_low, low)) / max(own_high - own_low, high - low)
    ratios = np.array([f(np.diff(own)) / f(np.diff(usual)) for f in (np.mean, np.max)])
    is_as_fine = ((ratios < _MOST_STEP_RATIO) & (ratios > 1 / _MOST_STEP_RATIO)).all()
    return bool(overlap >= _LEAST_OVERLAP and is_as_fine)


def _covered(model: Part, parts: list[Part], way: int, files: list[str]) -> Scale:
    scale = model.scales[way]
    lows, highs = zip(*(slack(part.scales[way].points) for part in parts), strict=True)
    points = scale.points[(scale.points >= max(lows)) & (scale.points <= min(highs))]
    if len(points) < 2:
        raise _grids_differ(f"{listed(files)} share fewer than two points of {scale.name}")
    return Scale(scale.name, points, scale.unit)


def _onto(part: Part, scales: list[Scale]) -> Array:
    # Cubics follow absorption bands more closely, but would ring beside an EEM's scatter.
    values, order = part.values, 3 if part.kind == "spectrum" else 1
    for way, (own, wanted) in enumerate(zip(part.scales, scales, strict=True), start=1):
        values = interpolate(values, own.points, wanted.points, way, order=order)
    return values


def _grids_differ(cause: str) -> InvalidInput:
    return InvalidInput(
        "grids_differ",
        f"The spectra do not fit one grid: {cause}. Check that no file is cut off, and send "
        "spectra that were measured with other settings apart.",
    )
