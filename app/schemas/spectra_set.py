"""A set of spectra as the rest of the program holds it: a description and one array."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, StrictBool

from app.schemas.base import Schema
from app.schemas.samples import RamanScan, SampleInfo

Kind = Literal["eem", "spectrum", "array"]
AxisUnit = Literal["nm", "cm-1", "index"]
"""Of a one-way spectrum."""

SAMPLES_WAY = "samples"
"""What options call the way that runs over the samples."""


class Axis(Schema):
    name: str
    """`excitation` and `emission`, in that order, for an EEM; `axis` for a one-way spectrum; the
    caller's own for an array."""
    unit: str | None
    points: list[float]
    """Strictly ascending."""


class Grid(Schema):
    """What was measured, and where."""

    kind: Kind
    axes: list[Axis]
    signal: str | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.points) for axis in self.axes)

    @property
    def names(self) -> list[str]:
        return [axis.name for axis in self.axes]

    def points(self) -> list[NDArray[np.float64]]:
        return [np.array(axis.points) for axis in self.axes]


class Handling(Schema):
    """What has been done to a set already, and what the remaining corrections may use."""

    blank_subtracted: StrictBool = False
    """A solvent blank has been subtracted."""
    inner_filter_corrected: StrictBool = False
    raman_normalised: StrictBool = False
    """The values are in Raman units."""
    raman_scan: RamanScan | None = None
    """For `raman_units`, where no solvent blank covers excitation at 350 nm."""


class SpectraHeader(Handling):
    grid: Grid
    samples: list[SampleInfo]
    units: dict[str, str] = Field(default_factory=dict)
    time_unit: str | None = None


@dataclass(frozen=True)
class SpectraSet:
    """`values` is float64 of shape (samples, *grid.shape), finite, or NaN where missing."""

    header: SpectraHeader
    values: NDArray[Any]

    def select(self, rows: list[int]) -> "SpectraSet":
        if rows == list(range(len(self.values))):
            return self
        samples = [self.header.samples[row] for row in rows]
        return SpectraSet(self.header.model_copy(update={"samples": samples}), self.values[rows])


def magnitude(values: NDArray[Any]) -> float:
    """The largest size among the values that are not missing, or zero."""
    high, low = (each.reduce(values, axis=None, initial=0) for each in (np.fmax, np.fmin))
    return float(max(high, -low))
