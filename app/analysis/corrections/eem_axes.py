"""The EEMs in a set: its samples, or the slices of an array along excitation and emission."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from app.schemas.spectra_set import Grid
from app.solvers.types import Array


@dataclass(frozen=True)
class EemAxes:
    excitation: Array
    emission: Array
    ways: tuple[int, int]
    """Where those are in (samples, *grid.shape)."""

    @classmethod
    def of(cls, grid: Grid) -> Self | None:
        in_nm = {a.name.casefold(): at for at, a in enumerate(grid.axes) if a.unit == "nm"}
        if not {"excitation", "emission"} <= set(in_nm):
            return None
        first, second, points = in_nm["excitation"], in_nm["emission"], grid.points()
        if min(points[first][0], points[second][0]) <= 0:
            return None
        return cls(points[first], points[second], (first + 1, second + 1))

    def view(self, values: Array) -> Array:
        """(..., excitation, emission), in the memory of `values`."""
        return np.moveaxis(values, self.ways, (-2, -1))

    def stacked(self, values: Array) -> Array:
        """(EEMs, excitation, emission)"""
        return self.view(values).reshape(-1, len(self.excitation), len(self.emission))

    def unstacked(self, eems: Array, like: Array) -> Array:
        turned = np.moveaxis(eems.reshape(self.view(like).shape), (-2, -1), self.ways)
        return np.ascontiguousarray(turned)
