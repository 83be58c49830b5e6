"""Matching spectra to a calibration's grid by wavelength, never by position."""

import numpy as np

from app.analysis.signals import check_signal, convert_signal
from app.errors import InvalidInput
from app.schemas.spectra_set import Axis, Grid
from app.solvers.preprocessing.resampling import nearest, resample, steps
from app.solvers.types import Array

_WIDEST_GAP = 2.6  # in steps of the calibration's grid


def check_grid(received: Grid, wanted: Grid) -> None:
    """Refuses spectra that cannot be brought onto `wanted`."""
    if received.kind != wanted.kind:
        raise InvalidInput(
            "kind_mismatch",
            f"The calibration is for spectra of kind '{wanted.kind}', and these are of kind "
            f"'{received.kind}'. Use a calibration made for them.",
        )
    check_signal(received.signal, wanted.signal)
    for have, want in zip(received.axes, wanted.axes, strict=True):
        if have != want:
            _check_coverage(np.sort(_in_unit_of(have, want)), want)


def align(values: Array, received: Grid, wanted: Grid) -> tuple[Array, list[str]]:
    """`values` on the wanted grid and in its signal, and notes on what that took.

    The grids must have passed `check_grid`.
    """
    notes = []
    for way, (have, want) in enumerate(zip(received.axes, wanted.axes, strict=True), start=1):
        if have == want:
            continue
        source, target = _in_unit_of(have, want), np.array(want.points)
        if have.unit != want.unit:
            source, values = source[::-1], np.flip(values, axis=way)
            notes.append(f"The {have.name} was converted from {have.unit} to {want.unit}.")
        if not nearest(source, target)[1].all():
            notes.append(f"The {have.name} was interpolated onto the calibration's grid.")
        values = resample(values, source, target, axis=way)
    converted = convert_signal(values, received.signal, wanted.signal)
    if converted is not values:
        notes.append(f"The signal was converted from {received.signal} to {wanted.signal}.")
    return converted, notes


def _in_unit_of(have: Axis, want: Axis) -> Array:
    points = np.array(have.points)
    if have.unit == want.unit:
        return points
    if "index" in (have.unit, want.unit) or points[0] <= 0:
        raise InvalidInput(
            "axis_unit_mismatch",
            f"The calibration's {want.name} is in '{want.unit}', and this one, in '{have.unit}' "
            f"from {points[0]:g}, cannot be converted to it. Send the axis in '{want.unit}'.",
        )
    return 1e7 / points


def _check_coverage(source: Array, want: Axis) -> None:
    target = np.array(want.points)
    if want.unit == "index":
        if not np.isin(target, source).all():
            raise InvalidInput(
                "range_not_covered",
                f"The calibration has {len(target)} channels, {target[0]:g} to {target[-1]:g}, "
                f"and these spectra have {len(source)}, {source[0]:g} to {source[-1]:g}. Indices "
                "cannot be matched by wavelength, so send all the calibration's channels.",
            )
        return
    step = steps(target)
    # Half a step of slack, as instruments round the ends of a range differently.
    slack = 0.501 * np.minimum(step, steps(source).max())
    if source[0] > target[0] + slack[0] or source[-1] < target[-1] - slack[-1]:
        raise InvalidInput(
            "range_not_covered",
            f"The calibration needs the {want.name} from {target[0]:g} to {target[-1]:g} "
            f"{want.unit}, and these spectra cover {source[0]:g} to {source[-1]:g} {want.unit}. "
            "Measure the whole range, or calibrate on the narrower one.",
        )
    above = np.clip(np.searchsorted(source, target), 1, len(source) - 1)
    in_gap = (source[above] - source[above - 1] > _WIDEST_GAP * step) & ~nearest(source, target)[1]
    if in_gap.any():
        at = int(in_gap.argmax())
        raise InvalidInput(
            "range_not_covered",
            f"The {want.name} has a gap from {source[above[at] - 1]:g} to {source[above[at]]:g} "
            f"{want.unit}, where the calibration has a point every {step[at]:g}. Measure in "
            "finer steps, or calibrate on this grid.",
        )
