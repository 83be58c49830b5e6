"""The columns that describe samples, beside spectra or in a references table."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from app.errors import InvalidInput
from app.readers.faults import listed, located, quoted
from app.readers.limits import refuse_over
from app.readers.parts import Facts, agree
from app.readers.source import Source
from app.readers.tables.amounts import with_named_amounts
from app.readers.tables.analytes import ADDED, EXPLICIT, analyte_in, refuse_unclear_dilution
from app.readers.tables.cells import (
    AMOUNT,
    MOST_COLUMNS,
    SET_COLUMNS,
    UNKNOWN,
    Column,
    as_dilution,
    as_instant,
    as_json,
    as_role,
    as_setting,
    holds_roles,
    refuse_failed,
    split_time,
)
from app.readers.tables.headings import (
    DILUTION,
    UNIT,
    clean,
    meaning,
    name_and_unit,
    words,
)
from app.readers.tables.numerals import Numerals, is_missing, is_number

_SINGLE = ("dilution", "role", "sample_fraction", "spike_of")
_WITH_DEFAULT = ("dilution", "role", "sample_fraction", "added", "path_length")


@dataclass
class Descriptions:
    """Sorts columns into `facts`, for each sample, and `about`, for the set."""

    source: Source
    numerals: Numerals
    facts: list[Facts]
    about: Facts = field(default_factory=dict)

    def read(self, columns: list[Column]) -> None:
        refuse_over(len(columns), MOST_COLUMNS, "columns besides the spectra")
        columns = with_named_amounts([c for c in columns if c.heading and any(c.cells)])
        _refuse_repeats([clean(column.heading) for column in columns])
        keys = [meaning(column.heading) for column in columns if not self._is_asked_for(column)]
        _refuse_repeats([key for key in keys if key in _SINGLE])
        if "role" not in keys:
            columns = [replace(c, heading="role") if holds_roles(c) else c for c in columns]
        has_spikes = "spike_of" in keys
        analytes, others = [], []
        for column in columns:
            if self._read_special(column, has_spikes):
                continue
            if "dilution" not in keys and self.source.hints.reference_columns is None:
                refuse_unclear_dilution(column)
            if self._is_reference(column):
                analytes.append(self._read_amounts(column, *analyte_in(column.heading)))
            else:
                others.append(clean(column.heading))
                self._each(column, clean, "metadata", others[-1])
        _refuse_repeats(analytes)
        if self.source.hints.reference_columns is None and (analytes or others):
            self.source.notes.append(
                f"Columns taken as references: {listed(analytes)}; as metadata: {listed(others)}. "
                "`reference_columns` chooses others."
            )

    def _is_asked_for(self, column: Column) -> bool:
        names = {words(column.heading), words(analyte_in(column.heading)[0])}
        return any(words(name) in names for name in self.source.hints.reference_columns or [])

    def _is_reference(self, column: Column) -> bool:
        if self.source.hints.reference_columns is not None:
            return self._is_asked_for(column)
        if EXPLICIT.fullmatch(column.heading):
            return True
        has_unit = re.fullmatch(UNIT, name_and_unit(column.heading)[1] or "")
        is_free = meaning(column.heading) is None and column.heading != "#"
        return is_free and (column.is_numeric() or bool(has_unit))

    def _read_special(self, column: Column, has_spikes: bool) -> bool:
        key, (name, unit) = meaning(column.heading), analyte_in(column.heading)
        explicit, added = EXPLICIT.fullmatch(column.heading), ADDED.fullmatch(name)
        if self._is_asked_for(column) or (explicit and explicit[1] == "reference"):
            return False
        if explicit:
            self._read_amounts(column, name, unit, "added")
        elif key is None and added and (has_spikes or "spike" in name.casefold()):
            self._read_amounts(column, added[1] or added[2], unit, "added")
        elif column.heading in SET_COLUMNS:
            for cell in dict.fromkeys(filter(None, column.cells)):
                agree(self.about, {column.heading: as_setting(column.heading, cell)})
        elif column.heading == "metadata" and all(c[0] == "{" for c in column.cells if c):
            self._each(column, as_json, "metadata")
        elif key == "time" and _holds_times(column):
            agree(self.about, {"time_unit": split_time(f" {unit or name}")[1] or unit})
            self._each(column, self._time, key)
        elif key == "measured_at" and all(map(as_instant, column.filled())):
            self._each(column, as_instant, key)
        elif key == "path_length":
            per_cm = 10 if "mm" in words(column.heading).split() else 1
            self._each(column, lambda cell: self._number(cell) / per_cm, key)
        elif key == "dilution":
            self._each(column, lambda cell: as_dilution(cell, column.heading, self.numerals), key)
            if not re.search(DILUTION, words(name)):
                self.source.notes.append(f"The column {quoted(name)} was taken as the dilution.")
        elif key == "sample_fraction":
            per_one = 100 if unit == "%" else 1
            self._each(column, lambda c: self._number(c) / (100 if "%" in c else per_one), key)
        elif key == "excitation":
            self._each(column, self._number, key)
        elif key == "role":
            self._each(column, as_role, key)
        elif key == "absorbance":
            self._each(column, lambda cell: as_json(cell) if cell[0] == "{" else clean(cell), key)
        elif key in ("group", "instrument", "spike_of"):
            self._each(column, clean, key)
        else:
            return False
        return True

    def _each(self, column: Column, read: Callable[[str], Any], *path: str) -> None:
        for facts, cell, line in zip(self.facts, column.cells, column.line_numbers, strict=True):
            try:
                if path[0] in _WITH_DEFAULT and is_missing(cell):
                    refuse_failed(cell)
                is_text = cell and path[0] in ("metadata", "group", "spike_of")
                value = read(cell) if is_text or not is_missing(cell) else None
            except InvalidInput:
                with located(f"Line {line}, column {quoted(column.heading)}"):
                    raise
            if value is not None:
                holder = facts.setdefault(path[0], {}) if len(path) > 1 else facts
                holder[path[-1]] = value

    def _number(self, cell: str) -> float:
        return self.numerals.read(cell)

    def _time(self, cell: str) -> float:
        number, unit = split_time(cell)
        agree(self.about, {"time_unit": unit})
        return self._number(number)

    def _read_amounts(
        self, column: Column, analyte: str, unit: str | None, key: str = "concentrations"
    ) -> str:
        def amount(cell: str) -> float | None:
            if UNKNOWN.fullmatch(cell):
                note = f"Values of {quoted(analyte)} such as <LOD and n.d. count as unknown."
                self.source.notes.append(note)
                return None
            number, own_unit = match.groups() if (match := AMOUNT.fullmatch(cell)) else (cell, None)
            # A cell that is formatted as a percentage cannot add the heading's w/w or DM.
            if own_unit and not (own_unit == "%" and "%" in (unit or "")):
                agree(self.about, {"units": {analyte: own_unit}})
            return self._number(number)

        agree(self.about, {"units": {analyte: unit} if unit else None})
        self._each(column, amount, key, analyte)
        return analyte


def _holds_times(column: Column) -> bool:
    """Since the start. A time of day stays metadata."""
    return column.is_numeric() or all(is_number(split_time(cell)[0]) for cell in column.filled())


def _refuse_repeats(names: list[str]) -> None:
    if repeated := [name for i, name in enumerate(names) if name in names[:i]]:
        raise InvalidInput(
            "duplicate_column", f"More than one column is {listed(repeated)}. Rename or drop one."
        )
