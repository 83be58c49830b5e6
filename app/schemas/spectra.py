"""Spectra as they travel in JSON."""

from abc import ABC, abstractmethod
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

from app.schemas.base import Label, Number, PositiveNumber, Schema
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import (
    SAMPLES_WAY,
    Axis,
    AxisUnit,
    Handling,
    SpectraHeader,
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
        return _nested_cells(min(depth_of(values), MOST_AXES)).validate_python(values)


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


def describe(header: SpectraHeader) -> dict[str, Any]:
    """The fields of a `SetDescription`."""
    found = vars(header) | vars(header.grid)
    return {name: found[name] for name in SetDescription.model_fields}


def depth_of(node: Any) -> int:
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
