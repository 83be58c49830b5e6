"""Matching spectra to a calibration's grid by axis name and points, never by position."""

import numpy as np

from app.analysis.signals import check_signal, convert_signal
from app.errors import InvalidInput
from app.schemas.spectra_set import Axis, Grid
from app.solvers.preprocessing.resampling import nearest, resample, steps
from app.solvers.types import Array

_WIDEST_GAP = 2.6  # in steps of the calibration's grid
_FEWEST_TO_INTERPOLATE = 10  # points of an array's axis; fewer are conditions, such as pH values
_SECONDS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0}


def check_grid(received: Grid, wanted: Grid) -> None:
    """Refuses spectra that cannot be brought onto `wanted`."""
    if received.kind != wanted.kind:
        raise InvalidInput(
            "kind_mismatch",
            f"The calibration is for spectra of kind '{wanted.kind}', and these are of kind "
            f"'{received.kind}'. Use a calibration made for them.",
        )
    check_signal(received.signal, wanted.signal)
    if set(received.names) != set(wanted.names):
        raise InvalidInput(
            "axis_mismatch",
            f"The calibration has the axes {wanted.names}, and these spectra have "
            f"{received.names}. Send the same axes under the same names, in any order.",
        )
    for want in wanted.axes:
        if (have := received.axes[received.names.index(want.name)]) != want:
            source = np.sort(_in_unit_of(have, want))
            if wanted.kind == "array" and len(want.points) < _FEWEST_TO_INTERPOLATE:
                _check_conditions(source, want)
            _check_coverage(source, want)


def align(values: Array, received: Grid, wanted: Grid) -> tuple[Array, list[str]]:
    """`values` on the wanted grid and in its signal, and notes on what that took.

    The grids must have passed `check_grid`.
    """
    notes = []
    order = [received.names.index(name) for name in wanted.names]
    if order != sorted(order):
        values = np.ascontiguousarray(values.transpose(0, *(at + 1 for at in order)))
    for way, (at, want) in enumerate(zip(order, wanted.axes, strict=True), start=1):
        if (have := received.axes[at]) == want:
            continue
        source, target = _in_unit_of(have, want), np.array(want.points)
        if source[0] > source[-1]:
            source, values = source[::-1], np.flip(values, axis=way)
        if have.unit != want.unit:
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
    if have.unit in _SECONDS and want.unit in _SECONDS:
        return points * _SECONDS[have.unit] / _SECONDS[want.unit]
    if {have.unit, want.unit} != {"nm", "cm-1"} or points[0] <= 0:
        raise InvalidInput(
            "axis_unit_mismatch",
            f"The calibration's {want.name} is in '{want.unit}', and this one, in '{have.unit}' "
            f"from {points[0]:g}, cannot be converted to it. Send the axis in '{want.unit}'.",
        )
    return 1e7 / points


def _check_conditions(source: Array, want: Axis) -> None:
    if not (found := nearest(source, np.array(want.points))[1]).all():
        raise InvalidInput(
            "range_not_covered",
            f"The calibration needs the {want.name} at {want.points[found.argmin()]:g}, and has "
            "too few points along it to interpolate. Measure at the calibration's own points.",
        )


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
    step, unit = steps(target), f" {want.unit}" if want.unit else ""
    # Half a step of slack, as instruments round the ends of a range differently.
    slack = 0.501 * np.minimum(step, steps(source).max())
    if source[0] > target[0] + slack[0] or source[-1] < target[-1] - slack[-1]:
        raise InvalidInput(
            "range_not_covered",
            f"The calibration needs the {want.name} from {target[0]:g} to {target[-1]:g}"
            f"{unit}, and these spectra cover {source[0]:g} to {source[-1]:g}{unit}. "
            "Measure the whole range, or calibrate on the narrower one.",
        )
    above = np.clip(np.searchsorted(source, target), 1, len(source) - 1)
    in_gap = (source[above] - source[above - 1] > _WIDEST_GAP * step) & ~nearest(source, target)[1]
    if in_gap.any():
        at = int(in_gap.argmax())
        raise InvalidInput(
            "range_not_covered",
            f"The {want.name} has a gap from {source[above[at] - 1]:g} to {source[above[at]]:g}"
            f"{unit}, where the calibration has a point every {step[at]:g}. Measure in "
            "finer steps, or calibrate on this grid.",
        )
