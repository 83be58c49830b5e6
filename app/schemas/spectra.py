"""Spectra as they travel in JSON, and the way between that shape and a `SpectraSet`."""

import math
import operator
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    ConfigDict,
    FailFast,
    Field,
    StrictFloat,
    TypeAdapter,
    ValidateAs,
    field_validator,
)

from app.errors import InvalidInput, TooLarge
from app.schemas.base import LARGEST_NUMBER, Label, Number, PositiveNumber, Schema
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import (
    SAMPLES_WAY,
    Axis,
    AxisUnit,
    Grid,
    Handling,
    SpectraHeader,
    SpectraSet,
)

MOST_CELLS = 100_000_000  # 800 MB; neither database stores more than 1 GB in a value
MOST_AXES = 8

# Stopping at the first bad cell spares building an error for each of millions.
_SentCells = Annotated[list[StrictFloat | None], FailFast()]
# Each row becomes an array as soon as it is checked, while its numbers are in the cache.
Cells = Annotated[
    NDArray[np.float64], ValidateAs(_SentCells, lambda row: np.fromiter(row, np.float64, len(row)))
]
Points = Annotated[list[Number], FailFast(), Field(min_length=2)]
Wavelengths = Annotated[list[PositiveNumber], FailFast(), Field(min_length=2)]


class EemSample(SampleInfo):
    values: Annotated[list[Cells], FailFast()]
    """`values[i][j]` is excitation i, emission j; null where nothing was measured."""


class OneWaySample(SampleInfo):
    values: Cells
    """One for each point of the axis; null where nothing was measured."""


class ArraySample(SampleInfo):
    values: list[Any]
    """Nested one level for each of `axes`, the first outermost; null where nothing was measured."""

    @field_validator("values")
    @classmethod
    def _numbers_at_one_depth(cls, values: list[Any]) -> list[Any]:
        return _nested_cells(min(_depth(values), MOST_AXES)).validate_python(values)


class NamedAxis(Schema):
    name: Label
    """Such as `time`, `wavelength` or `pH`. Scatter is looked for where an array has an
    `excitation` and an `emission` in `nm`."""
    unit: Label | None = None
    points: Points


class SetDescription(Handling):
    signal: Label | None = None
    """What the values are, such as `absorbance`, `transmittance` or `reflectance`."""
    units: dict[Label, Label] = Field(default_factory=dict)
    """The unit of each analyte's concentrations."""
    time_unit: Label | None = None


class _JsonSpectra(SetDescription, ABC):
    @abstractmethod
    def axes_as_sent(self) -> dict[str, Axis]:
        """By the name of the field that holds each."""


class EemSpectra(_JsonSpectra):
    """Excitation-emission matrices. Axes may come in any order, and are returned ascending."""

    kind: Literal["eem"]
    excitation_nm: Wavelengths
    emission_nm: Wavelengths
    samples: Annotated[list[EemSample], FailFast(), Field(min_length=1)]

    def axes_as_sent(self) -> dict[str, Axis]:
        return {
            "excitation_nm": Axis(name="excitation", unit="nm", points=self.excitation_nm),
            "emission_nm": Axis(name="emission", unit="nm", points=self.emission_nm),
        }


class OneWaySpectra(_JsonSpectra):
    """NIR and other one-way spectra. The axis may come in any order, and is returned ascending."""

    kind: Literal["spectrum"]
    axis: Points
    axis_unit: AxisUnit
    samples: Annotated[list[OneWaySample], FailFast(), Field(min_length=1)]

    def axes_as_sent(self) -> dict[str, Axis]:
        return {"axis": Axis(name="axis", unit=self.axis_unit, points=self.axis)}


class ArraySpectra(_JsonSpectra):
    """Any measurement with two or more named axes, such as HPLC-DAD or EEMs over time. Points
    may come in any order, and are returned ascending."""

    kind: Literal["array"]
    axes: Annotated[list[NamedAxis], FailFast(), Field(min_length=2, max_length=MOST_AXES)]
    samples: Annotated[list[ArraySample], FailFast(), Field(min_length=1)]

    @field_validator("axes")
    @classmethod
    def _named_apart(cls, axes: list[NamedAxis]) -> list[NamedAxis]:
        if len({axis.name for axis in axes} - {SAMPLES_WAY}) < len(axes):
            raise ValueError(f"Give each axis a name of its own, other than '{SAMPLES_WAY}'")
        return axes

    def axes_as_sent(self) -> dict[str, Axis]:
        return {axis.name: Axis(**vars(axis)) for axis in self.axes}


AnySpectra = EemSpectra | OneWaySpectra | ArraySpectra
AnySample = EemSample | OneWaySample | ArraySample
Spectra = Annotated[AnySpectra, Field(discriminator="kind")]


def to_set(spectra: AnySpectra) -> SpectraSet:
    """The spectra in one array on ascending axes. Refuses what does not fit together."""
    sent = spectra.axes_as_sent()
    samples = [SampleInfo(**_without_values(sample)) for sample in spectra.samples]
    _refuse_repeated_ids(samples)
    values = _stack(spectra.samples, {field: len(axis.points) for field, axis in sent.items()})
    axes = []
    for way, (field, axis) in enumerate(sent.items(), start=1):
        ascending, values = _sort_along(field, axis, values, way)
        axes.append(ascending)
    header = SpectraHeader(
        grid=Grid(kind=spectra.kind, axes=axes, signal=spectra.signal),
        samples=samples,
        **{
            name: getattr(spectra, name) for name in SetDescription.model_fields if name != "signal"
        },
    )
    return SpectraSet(header, values)


def describe(header: SpectraHeader) -> dict[str, Any]:
    """The fields of a `SetDescription`."""
    found = vars(header) | vars(header.grid)
    return {name: found[name] for name in SetDescription.model_fields}


def _depth(node: Any) -> int:
    depth = 0
    while isinstance(node, list | np.ndarray):
        depth, node = depth + 1, next(iter(node), None)
    return depth


@cache
def _nested_cells(depth: int) -> TypeAdapter[list[Any]]:
    nested: Any = Cells
    for _ in range(depth - 1):
        nested = Annotated[list[nested], FailFast()]
    return TypeAdapter(nested, config=ConfigDict(allow_inf_nan=False))


def _without_values(sample: SampleInfo) -> dict[str, Any]:
    return {name: getattr(sample, name) for name in sample.model_fields_set if name != "values"}


def _refuse_repeated_ids(samples: list[SampleInfo]) -> None:
    if len(set(ids := [sample.id for sample in samples])) < len(ids):
        sample_id, count = Counter(ids).most_common(1)[0]
        raise InvalidInput(
            "duplicate_sample_id",
            f"{count} samples have the `id` '{sample_id}'. Give each its own, and tie replicates "
            "together with `group`.",
        )


def _stack(samples: Sequence[AnySample], lengths: dict[str, int]) -> NDArray[Any]:
    for sample in samples:
        _check_shape(sample, lengths)
    if (cells := len(samples) * math.prod(lengths.values())) > MOST_CELLS:
        raise TooLarge(
            "too_many_values",
            f"The spectra hold {cells} values, and the limit is {MOST_CELLS}. Send them in parts.",
        )
    values = np.array([sample.values for sample in samples], dtype=np.float64)
    if (
        np.fmax.reduce(values, None) > LARGEST_NUMBER
        or np.fmin.reduce(values, None) < -LARGEST_NUMBER
    ):
        row, *cell = np.argwhere(np.abs(values) > LARGEST_NUMBER)[0].tolist()
        raise InvalidInput(
            "number_too_large",
            f"Sample '{samples[row].id}': `values{''.join(f'[{i}]' for i in cell)}` is "
            f"{values[(row, *cell)]:g}, and the limit is ±{LARGEST_NUMBER:g}. Send null for a "
            "value that was not measured.",
        )
    return values


def _check_shape(sample: AnySample, lengths: dict[str, int]) -> None:
    wanted = list(lengths.values())
    rows: list[Any] = [sample.values]
    received = widths = [len(sample.values)]
    for _ in range(_depth(sample.values) - 1):
        rows = [row for outer in rows for row in outer]
        if len(widths := sorted({len(row) for row in rows})) > 1:
            break
        received = received + widths
    if len(widths) > 1:
        found, remedy = f"rows of {widths[0]} to {widths[-1]} numbers", "Fill gaps with null."
    elif received == wanted:
        return
    else:
        found = f"{' × '.join(map(str, received))} numbers"
        is_turned = sorted(received) == sorted(wanted)
        remedy = "It looks transposed." if is_turned else "Send one for each point."
    needed = " × ".join(f"{length} (`{field}`)" for field, length in lengths.items())
    raise InvalidInput(
        "shape_mismatch",
        f"Sample '{sample.id}': `values` has {found}, and needs {needed}. {remedy}",
    )


def _sort_along(
    field: str, axis: Axis, values: NDArray[Any], way: int
) -> tuple[Axis, NDArray[Any]]:
    if all(map(operator.lt, axis.points, axis.points[1:])):
        return axis, values
    points = np.array(axis.points)
    order = points.argsort()
    points = points[order]
    if (repeated := points[1:] == points[:-1]).any():
        raise InvalidInput(
            "duplicate_axis_point",
            f"`{field}` holds {points[repeated.argmax()]:g} more than once. Send each point once.",
        )
    return axis.model_copy(update={"points": points.tolist()}), values.take(order, axis=way)
