"""Bringing scans that were measured at slightly different points onto the same ones."""

import numpy as np

from app.readers.axes import is_monotonic
from app.readers.faults import damaged
from app.readers.limits import refuse_too_many_values
from app.readers.parts import Array

_SAME_POINT = 1e-3  # of a step


def slack(points: Array) -> tuple[float, float]:
    """The range that ascending points stand for: half a step beyond each end."""
    return points[0] - (points[1] - points[0]) / 2, points[-1] + (points[-1] - points[-2]) / 2


def interpolate(values: Array, points: Array, wanted: Array, way: int, *, order: int) -> Array:
    """By local polynomials, so that a missing value spoils only its neighbours."""
    if np.array_equal(points, wanted):
        return values
    values = np.moveaxis(values, way, -1)
    count = min(order + 1, len(points))
    after = np.searchsorted(points, wanted).clip(1, len(points) - 1)
    first = (after - count // 2).clip(0, len(points) - count)
    result = np.zeros((*values.shape[:-1], len(wanted)))
    for i in range(count):
        weight = np.ones(len(wanted))
        for j in set(range(count)) - {i}:
            weight *= (wanted - points[first + j]) / (points[first + i] - points[first + j])
        result += weight * values[..., first + i]
    step = points[after] - points[after - 1]
    for near in (after - 1, after):
        same = np.abs(points[near] - wanted) <= _SAME_POINT * step
        result[..., same] = values[..., near[same]]
    return np.moveaxis(result, -1, way)


def stack_scans(scans: list[tuple[Array, Array]], notes: list[str]) -> tuple[Array, Array]:
    """The points of the longest scan, extended by those of the others, and a row for each scan."""
    points = max((x for x, _ in scans), key=len)
    if all(np.array_equal(x, points) for x, _ in scans):
        return points, np.array([y for _, y in scans])
    if not all(len(x) > 1 and is_monotonic(x) for x, _ in scans):
        raise damaged("the wavelengths of a scan are not in order")
    scans = [(x, y) if x[0] < x[1] else (x[::-1], y[::-1]) for x, y in scans]
    points = np.sort(points)
    for x, _ in scans:
        low, high = slack(points)
        points = np.concatenate([x[x < low], points, x[x > high]])
        refuse_too_many_values(len(scans) * len(points))
    values = np.full((len(scans), len(points)), np.nan)
    for row, (x, y) in zip(values, scans, strict=True):
        low, high = slack(x)
        covered = (points > low) & (points < high)
        row[covered] = interpolate(y, x, points[covered], 0, order=1)
    notes.append("Its scans have different wavelengths, and were interpolated onto one axis.")
    return points, values
