"""Spectra in numpy arrays, and what is known about them."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.errors import InvalidInput
from app.schemas.samples import RamanScan, SampleInfo
from app.schemas.spectra_set import AxisUnit

Floats = NDArray[np.float64]


class Facts(TypedDict, total=False):
    """Named as in JSON. A sample's field takes one value for all, or one for each sample."""

    ids: Iterable[object]
    """1, 2, ... when absent."""
    concentrations: Mapping[str, ArrayLike]
    """By analyte; NaN where unknown."""
    units: Mapping[str, str]
    signal: str
    time_unit: str
    blank_subtracted: bool
    inner_filter_corrected: bool
    raman_normalised: bool
    raman_scan: RamanScan | Mapping[str, Any]
    role: Any
    group: Any
    dilution: Any
    time: Any
    spike: Any
    absorbance: Any
    instrument: Any
    measured_at: Any
    metadata: Any


@dataclass(frozen=True)
class Spectra:
    """Made by `one_way`, `eems` or `multiway`."""

    values: Floats
    about: dict[str, Any]
    """The kind, the axes, and the rest that holds for the whole set."""
    concentrations: dict[str, Floats]
    columns: dict[str, list[Any]]
    """The samples' other fields, with None where a sample has no value."""

    def document(self) -> dict[str, Any]:
        """In the shape that requests take, with the values still in arrays."""
        known = {name: column.tolist() for name, column in self.concentrations.items()}
        samples = [
            {name: column[row] for name, column in self.columns.items() if column[row] is not None}
            | {"concentrations": {a: c[row] for a, c in known.items() if not math.isnan(c[row])}}
            | {"values": values}
            for row, values in enumerate(self.values)
        ]
        return self.about | {"samples": samples}


def one_way(
    values: ArrayLike, axis: ArrayLike, axis_unit: AxisUnit, **facts: Unpack[Facts]
) -> Spectra:
    """NIR and other spectra, as (samples, axis) or one alone. NaN is a missing value."""
    axes = {"axis": _numbers("axis", axis)}
    return _spectra(values, axes, {"kind": "spectrum", "axis_unit": axis_unit, **axes}, facts)


def eems(
    values: ArrayLike, excitation_nm: ArrayLike, emission_nm: ArrayLike, **facts: Unpack[Facts]
) -> Spectra:
    """As (samples, excitation, emission), or one alone."""
    given = {"excitation_nm": excitation_nm, "emission_nm": emission_nm}
    axes = {name: _numbers(name, points) for name, points in given.items()}
    return _spectra(values, axes, {"kind": "eem", **axes}, facts)


def multiway(
    values: ArrayLike,
    axes: Mapping[str, ArrayLike],
    axis_units: Mapping[str, str] | None = None,
    **facts: Unpack[Facts],
) -> Spectra:
    """As (samples, *axes), or one alone."""
    points, units = {name: _numbers(name, axis) for name, axis in axes.items()}, axis_units or {}
    if stray := units.keys() - points.keys():
        raise InvalidInput("unknown_axis", f"`axis_units` names '{min(stray)}', and `axes` do not.")
    named = [{"name": name, "unit": units.get(name), "points": p} for name, p in points.items()]
    return _spectra(values, points, {"kind": "array", "axes": named}, facts)


def _spectra(
    given: ArrayLike, axes: dict[str, Floats], about: dict[str, Any], facts: Mapping[str, Any]
) -> Spectra:
    values, shape = _numbers("values", given), tuple(axis.size for axis in axes.values())
    if values.shape != shape and values.shape[1:] != shape:
        needed = " × ".join(f"{axis.size} (`{name}`)" for name, axis in axes.items())
        raise InvalidInput(
            "shape_mismatch",
            f"`values` has the shape {values.shape}, and needs samples × {needed}.",
        )
    values = values[np.newaxis] if values.shape == shape else values
    count, rest = len(values), {name: fact for name, fact in facts.items() if fact is not None}
    if not hasattr(known := rest.pop("concentrations", {}), "items"):
        raise InvalidInput(
            "invalid_request", 'Give `concentrations` by analyte, as in {"protein": values}.'
        )
    concentrations = {
        str(name): _numbers(name, _for_each(name, column, count)) for name, column in known.items()
    }
    columns = {"id": _ids(rest.pop("ids", range(1, count + 1)), count)} | {
        name: _for_each(name, rest.pop(name), count)
        for name in list(rest)
        if name in SampleInfo.model_fields and name != "id"
    }
    if groups := columns.get("group"):
        columns["group"] = [None if group is None else str(group) for group in groups]
    return Spectra(values, about | rest, concentrations, columns)


def _numbers(name: str, given: Any) -> Floats:
    try:
        if np.iscomplexobj(given):
            raise TypeError("they are complex")
        masked = np.ma.isMaskedArray(given)
        numbers = np.ascontiguousarray(
            given.astype(np.float64).filled(np.nan) if masked else given, np.float64
        )
    except (TypeError, ValueError) as error:
        raise InvalidInput("not_a_number", f"`{name}` needs real numbers: {error}.") from None
    if np.isinf(numbers).any():
        raise InvalidInput("not_a_number", f"`{name}` holds infinity. Use NaN for what is missing.")
    return numbers


def _for_each(name: str, given: Any, count: int) -> list[Any]:
    is_one = isinstance(given, str | Mapping) or not hasattr(given, "__len__")
    column = given.tolist() if hasattr(given, "tolist") else given if is_one else list(given)
    if not isinstance(column, list):
        column = [column] * count
    if len(column) != count or any(isinstance(each, list) for each in column):
        raise InvalidInput(
            "shape_mismatch", f"`{name}` needs one entry for each of {count} samples."
        )
    if name == "dilution":  # one that is unknown must be refused, and not become 1
        return column
    return [None if isinstance(each, float) and math.isnan(each) else each for each in column]


def _ids(given: Iterable[object], count: int) -> list[str]:
    ids = [given] if isinstance(given, str) else [str(each) for each in given]
    if repeated := [each for each, times in Counter(ids).items() if times > 1]:
        raise InvalidInput(
            "duplicate_sample_id",
            f"`ids` holds '{repeated[0]}' more than once. Give each sample its own, and tie "
            "replicates together with `group`.",
        )
    return _for_each("ids", ids, count)
