"""What the other arrays of a .mat or .npz file say about its spectra."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.faults import listed
from app.readers.limits import MOST_POINTS, refuse_over
from app.readers.parts import Array, Part, agree
from app.readers.source import Source
from app.readers.tables.cells import MOST_COLUMNS, SET_COLUMNS, Column
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import clean
from app.readers.tables.numerals import Numerals

_IDS = r"ids?|sample_?(ids?|names?)|samples|names|file_?list|label\.1"
_PER_SAMPLE = ("dilution", "group", "role", "time", "instrument", "measured_at")


@dataclass(frozen=True)
class Variables:
    arrays: dict[str, NDArray[Any]]

    @classmethod
    def beside(cls, chosen: str, arrays: dict[str, NDArray[Any]]) -> "Variables":
        """The others. Those in the same struct go by their field's name, and come first."""
        struct = chosen[: chosen.rfind(".") + 1]
        others = {name: array for name, array in arrays.items() if name != chosen}
        near = {k.removeprefix(struct): v for k, v in others.items() if k.startswith(struct)}
        far = {k: v for k, v in others.items() if not k.startswith(struct) and k not in near}
        return cls(near | far)

    def named(self, pattern: str) -> dict[str, NDArray[Any]]:
        return {k: v for k, v in self.arrays.items() if re.fullmatch(pattern, k, re.IGNORECASE)}

    def vectors(self, pattern: str) -> dict[str, Array]:
        return {
            name: array.ravel().astype(np.float64)
            for name, array in self.named(pattern).items()
            if array.dtype.kind in "iuf" and 1 < array.size == max(array.shape) <= MOST_POINTS
        }

    def texts(self, pattern: str) -> list[str]:
        array = next(iter(self.named(pattern).values()), None)
        return [] if array is None else _as_texts(array)


def _as_texts(array: NDArray[Any]) -> list[str]:
    refuse_over(array.size, MOST_POINTS, "labels in one array")
    if array.dtype.kind == "f":
        return [str(number).removesuffix(".0") for number in array.ravel()]
    items = array.ravel().tolist()
    return [clean(i.decode(errors="replace") if isinstance(i, bytes) else str(i)) for i in items]


def describe(source: Source, part: Part, variables: Variables) -> None:
    count = len(part.values)
    lines = list(range(1, count + 1))
    if len(ids := variables.texts(_IDS)) == count:
        part.names, part.names_are_ids = ids, True
    elif "ids" in variables.arrays:
        raise _wrong_length("ids", count)
    headed = _references(source, variables, count)
    for name in _PER_SAMPLE:
        if cells := variables.texts(f"{name}s?"):
            if len(cells) not in (1, count) and name != "time":
                raise _wrong_length(name, count)
            headed[name] = cells * count if len(cells) == 1 else cells
    headed |= {name: variables.texts(name)[:1] * count for name in SET_COLUMNS}
    columns = [Column(name, cells, lines) for name, cells in headed.items() if len(cells) == count]
    described = Descriptions(source, Numerals(), part.facts)
    described.read(columns)
    agree(part.about, described.about)


def _references(source: Source, variables: Variables, count: int) -> dict[str, list[str]]:
    """As the columns of a table would give them."""
    asked = source.hints.reference_columns or []
    headed = {name: _as_texts(variables.arrays[name]) for name in asked if name in variables.arrays}
    table = next(iter(variables.named("y|concentrations").values()), None)
    analytes = variables.texts("analytes")
    if table is None or not table.size or table.dtype.kind not in "iuf":
        return headed
    if table.size % count or (count not in table.shape and count > 1):
        if analytes:
            raise _wrong_length("Y", count)
        return headed
    is_turned = table.ndim == 2 and table.shape[0] != count
    table = (table.T if is_turned else table).reshape(count, -1)
    refuse_over(width := table.shape[1], MOST_COLUMNS, "analytes")
    names = analytes or (["y"] if width == 1 else [f"y{i + 1}" for i in range(width)])
    units = variables.texts("units|y_units?") or [""]
    units = units * width if len(units) == 1 else units
    if not len(set(names)) == len(names) == len(units) == width:
        raise InvalidInput(
            "shape_mismatch",
            f"The references have {width} columns, for the `analytes` {listed(names)} and the "
            f"`units` {listed(units)}. Give each column a name of its own, and a unit.",
        )
    for name, unit, column in zip(names, units, table.T, strict=True):
        headed[f"reference: {name} [{unit}]"] = _as_texts(column)
    return headed


def _wrong_length(name: str, count: int) -> InvalidInput:
    return InvalidInput(
        "shape_mismatch", f"The array '{name}' needs an entry for each of {count} samples."
    )
