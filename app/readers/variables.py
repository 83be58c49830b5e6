"""Spectra among the named arrays of a .mat or .npz file."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.axes import axis_needed, is_regular, is_spectral, unit_named
from app.readers.bare import excitation_first, samples_first
from app.readers.faults import hint_conflict, listed
from app.readers.limits import refuse_too_many_values
from app.readers.parts import Array, Part, Scale, channels, eem, one_way
from app.readers.source import Source
from app.readers.variable_facts import Variables, describe
from app.schemas.uploads import Orientation

_SPECTRA = r"x|values|spectra|eems?"
_AXIS = r"axis|x_?axis|x|wave_?(length|number)s?(_nm)?|waves?|wl|wn|wvl|nm|lambda|axisscale\.2"
_EXCITATION = r"ex|exc|ex_?ax(is)?|excitation(_nm)?"
_EMISSION = r"em|em_?ax(is)?|emission(_nm)?"


def read_variables(
    source: Source, arrays: dict[str, NDArray[Any]], square: Orientation | None = None
) -> Part:
    """`square` is how the format's EEMs lie where their shape does not show it."""
    hints, name = source.hints, _choose(source, arrays)
    refuse_too_many_values(arrays[name].size)
    variables = Variables.beside(name, arrays)
    values = arrays[name].astype(np.float64)
    is_data_set = name.endswith(".data") and values.ndim == 3  # Eigenvector's, with emission first
    excitation = _axis(
        hints.excitation_nm, variables, r"axisscale\.3" if is_data_set else _EXCITATION
    )
    emission = _axis(hints.emission_nm, variables, r"axisscale\.2" if is_data_set else _EMISSION)
    if axes := hints.axes or variables.texts("axes"):
        part = _array(values, axes, variables)
    elif values.ndim in (2, 3) and excitation is not None and emission is not None:
        shape = (len(excitation), len(emission))
        given = hints.orientation or (square if shape[0] == shape[1] else None)
        part = eem(excitation, emission, excitation_first(values, shape, given))
    elif values.ndim > 2 or hints.kind in ("eem", "array"):
        raise InvalidInput(
            "axis_needed",
            f"'{name}' is {_shape(values)}, and its axes are not known. For EEMs, give the form "
            "fields `excitation_nm` and `emission_nm`; otherwise name its axes' arrays in `axes`.",
        )
    else:
        part = _one_way(source, np.atleast_2d(values), variables, square is not None)
    describe(source, part, variables)
    return part


def _shape(values: NDArray[Any]) -> str:
    return " × ".join(map(str, values.shape))


def _choose(source: Source, arrays: dict[str, NDArray[Any]]) -> str:
    numeric = {name: a for name, a in arrays.items() if a.dtype.kind in "iuf" and a.size > 1}
    shapes = listed(f"{name} ({_shape(array)})" for name, array in numeric.items())
    if asked := source.hints.variable:
        if name := next((each for each in (asked, f"{asked}.data") if each in numeric), None):
            return name
        raise hint_conflict("variable", f"'{asked}'", f"the file's numeric arrays are {shapes}")
    matrices = [name for name, array in numeric.items() if array.size > max(array.shape)]
    for candidates in (
        [name for name in matrices if re.fullmatch(_SPECTRA, name.rpartition(".")[2].lower())],
        matrices,
        [name for name in numeric if name in ("X", "values") and not matrices],
    ):
        if len(candidates) == 1:
            if len(matrices) > 1:
                source.notes.append(
                    f"Its array '{candidates[0]}' was read; `variable` names another."
                )
            return candidates[0]
    raise InvalidInput(
        "variable_needed",
        f"Its numeric arrays are {shapes}. Name the one that holds the spectra in the form field "
        "`variable`.",
    )


def _axis(given: list[float] | None, variables: Variables, pattern: str) -> Array | None:
    found = variables.vectors(pattern)
    return next(iter(found.values()), None) if given is None else np.array(given)


def _one_way(source: Source, values: Array, variables: Variables, in_rows: bool) -> Part:
    hints = source.hints
    fitting = {name: v for name, v in variables.vectors(".*").items() if len(v) in values.shape}
    named = [name for name in fitting if re.fullmatch(_AXIS, name.lower())]
    likely = [name for name, v in fitting.items() if is_spectral(v) and is_regular(v)]
    if names := named[:1] or (likely if len(likely) == 1 else []):
        points, unit = fitting[names[0]], unit_named(names[0].replace("_", " "))
        if not named:
            source.notes.append(f"Its array '{names[0]}' was taken as the axis.")
    elif hints.axis:
        points, unit = np.array(hints.axis), None
    elif hints.variable or hints.axis_unit:
        values = values.T if hints.orientation == "spectra_in_columns" else values
        source.notes.append(
            f"It has no axis, so {values.shape[1]} channels were counted from 1; `axis` gives "
            "wavelengths, and `orientation` turns the array round."
        )
        return one_way(channels(values.shape[1]), "index", values, about={"axis_unit": "index"})
    else:
        raise axis_needed(f"No array is an axis for its {_shape(values)} values")
    way = hints.orientation
    if way is None and in_rows and values.shape[0] == values.shape[1]:
        way = "spectra_in_rows"
    return one_way(points, unit, samples_first(values, len(points), way))


def _array(values: Array, names: list[str], variables: Variables) -> Part:
    vectors = variables.vectors(".*")
    shape = tuple(len(vectors.get(name, ())) for name in names)
    if values.shape[values.ndim > len(names) :] != shape:
        raise InvalidInput(
            "shape_mismatch",
            f"The values are {_shape(values)}, and the arrays {listed(names)} have "
            f"{' × '.join(map(str, shape))} points. Name the axes in order, after the samples.",
        )
    units = [next(iter(variables.texts(f"{re.escape(name)}_unit")), None) for name in names]
    scales = [Scale(name, vectors[name], unit) for name, unit in zip(names, units, strict=True)]
    for name in names:
        variables.arrays.pop(name, None)
        variables.arrays.pop(f"{name}_unit", None)
    return Part("array", scales, values.reshape(-1, *shape))
