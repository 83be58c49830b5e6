"""The one table parser: lines of cells, from text or from a sheet."""

import re
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, zip_longest

import numpy as np
import orjson

from app.errors import InvalidInput
from app.readers.faults import cut_off, located
from app.readers.limits import MOST_LINES, MOST_POINTS, refuse_over, refuse_too_many_values
from app.readers.parts import Array
from app.readers.tables.numerals import Numerals
from app.readers.tables.separators import HIDDEN, SPACES, find_separator, spread, without_quotes

LONGEST_HEADER = 500  # lines


def extent(cells: Sequence[str]) -> int:
    """The number of cells without the empty ones at the end."""
    return next((i + 1 for i in reversed(range(len(cells))) if cells[i]), 0)


@dataclass(frozen=True)
class Table:
    """Lines are split only when asked for. Empty ones are gone, so rows are not line numbers."""

    lines: list[str]
    line_numbers: list[int]
    separator: str
    numerals: Numerals
    open_ended: bool = False
    """The last line has no line end, so it may be incomplete."""
    dropped_columns: Sequence[int] = ()

    @classmethod
    def of(cls, records: Iterable[tuple[int, str]], separator: str, numerals: Numerals) -> "Table":
        content = re.compile(rf"[^\s\0\x1a{re.escape(separator)}]")
        kept = [record for record in records if content.search(record[1])]
        return cls([line for _, line in kept], [number for number, _ in kept], separator, numerals)

    @property
    def height(self) -> int:
        return len(self.lines)

    def between(self, start: int, stop: int | None = None) -> "Table":
        return replace(
            self,
            lines=self.lines[start:stop],
            line_numbers=self.line_numbers[start:stop],
            open_ended=self.open_ended and (stop is None or stop >= self.height),
        )

    def picked(self, rows: Sequence[int]) -> "Table":
        return replace(
            self,
            lines=[self.lines[row] for row in rows],
            line_numbers=[self.line_numbers[row] for row in rows],
            open_ended=self.open_ended and self.height - 1 in rows[-1:],
        )

    def turned(self) -> "Table":
        rows = [line.split(self.separator, MOST_POINTS) for line in self.lines]
        refuse_too_many_values(len(rows) * max(map(len, rows)))
        lines = map(self.separator.join, zip_longest(*rows, fillvalue=""))
        return Table.of(enumerate(lines, start=1), self.separator, self.numerals)

    def without_empty_columns(self) -> "Table":
        """People leave them between the blocks of a sheet. A title may stand in one."""
        usual = self.cells(self.height // 2) if self.lines else []
        filled = [i for i, cell in enumerate(usual) if cell] or [0]
        gaps = set(range(filled[0], filled[-1])) - set(filled)
        for row in range(self.height):
            if gaps and 2 * sum(map(bool, cells := self.cells(row))) > len(filled):
                gaps = {i for i in gaps if not any(cells[i : i + 1])}
        if not gaps:
            return self
        split = (enumerate(line.split(self.separator)) for line in self.lines)
        lines = (self.separator.join(cell for i, cell in each if i not in gaps) for each in split)
        narrow = Table.of(zip(self.line_numbers, lines, strict=True), self.separator, self.numerals)
        return replace(narrow, open_ended=self.open_ended, dropped_columns=sorted(gaps))

    def column_number(self, index: int) -> int:
        """As the file has it, counted from 1."""
        for dropped in self.dropped_columns:
            index += dropped <= index
        return index + 1

    def cells(self, row: int, most: int = MOST_POINTS) -> list[str]:
        cells = self.lines[row].split(self.separator, most)
        if most == MOST_POINTS:
            refuse_over(len(cells), most, "cells or more in a line")
        if HIDDEN in self.lines[row]:
            cells = [cell.replace(HIDDEN, self.separator) for cell in cells]
        return list(map(str.strip, cells[:most]))

    def columns(self, rows: range, indices: Sequence[int]) -> list[list[str]]:
        """As text, and empty where a row is too short."""
        found: list[list[str]] = [[] for _ in indices]
        most = max(indices, default=0) + 1
        for row in rows:
            cells = self.lines[row].split(self.separator, most)
            for column, index in zip(found, indices, strict=True):
                cell = cells[index] if index < len(cells) else ""
                column.append(cell.replace(HIDDEN, self.separator).strip())
        return found

    def find(self, pattern: str) -> int | None:
        """The first row of the header whose first cell is this."""
        wanted = re.compile(pattern, re.IGNORECASE)
        return next(compress(range(LONGEST_HEADER), map(wanted.fullmatch, self._keys)), None)

    @cached_property
    def _keys(self) -> list[str]:
        return self.columns(range(min(self.height, LONGEST_HEADER)), [0])[0]

    def field(self, pattern: str) -> list[str]:
        """The cells that follow a key in the header."""
        return [] if (row := self.find(pattern)) is None else self.cells(row)[1:]

    def header_mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, "\n".join(line[:200] for line in self.lines[:60])))

    def numbers(self, rows: range, columns: range, width: int) -> Array:
        """Of rows that must all have `width` cells, and may end in separators."""
        refuse_too_many_values(len(rows) * len(columns))
        counts = self.cell_counts(rows, width)
        values = np.empty((len(rows), len(columns)))
        pack_into, size = struct.Struct(f"{len(columns)}d").pack_into, 8 * len(columns)
        for i, (row, count) in enumerate(zip(rows, counts, strict=True)):
            text = self.lines[row].split(self.separator, columns.start)[-1]
            text = text.rsplit(self.separator, count - columns.stop)[0]
            try:
                pack_into(values.data, i * size, *self._plain_numbers(text))
            except (ValueError, struct.error):
                values[i] = self._spelled_numbers(row, columns)
        return values

    def cell_counts(self, rows: range, width: int) -> list[int]:
        counts = [self.lines[row].count(self.separator) + 1 for row in rows]
        usual = Counter(counts).most_common(1)[0][0] if counts else width
        for row, count in zip(rows, counts, strict=True):
            spare = self.separator * (count - width)
            if count == usual >= width and self.lines[row].endswith(spare):
                continue
            filled = extent(self.cells(row))
            if filled == width or (count == usual >= width > filled):
                continue
            cause = f"line {self.line_numbers[row]} has {filled} cells where {width} are expected"
            if row == self.height - 1 and filled < width:
                raise cut_off(cause)
            raise InvalidInput(
                "ragged_table",
                f"The table is ragged: {cause}. Give each row a cell for each column, and quote "
                "cells that hold the separator.",
            )
        return counts

    def _plain_numbers(self, text: str) -> list[float]:
        """A row as JSON, whose parser is the fastest at hand. Raises on anything unusual."""
        if "u" in text or "a" in text or ("." in text and "." not in self.numerals.decimal):
            raise ValueError  # true and false would pass for numbers
        if self.separator != ",":
            if "," in text and "," not in self.numerals.decimal:
                raise ValueError
            text = text.replace(",", ".").replace(self.separator, ",")
        try:
            return orjson.loads(f"[{text}]")
        except orjson.JSONDecodeError:
            if "_" in text:
                raise
            return [float(cell or "nan") for cell in text.split(",")]

    def _spelled_numbers(self, row: int, columns: range) -> list[float]:
        cells, numbers = self.cells(row), []
        try:
            for column in columns:
                numbers.append(self.numerals.read(cells[column]))
        except InvalidInput:
            with located(f"Line {self.line_numbers[row]}, column {self.column_number(column)}"):
                raise
        return numbers


def split_text(text: str, decimal_mark: str | None, separator: str | None = None) -> Table:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.rstrip("\0\x1a").split("\n", MOST_LINES)
    refuse_over(len(lines), MOST_LINES, "lines or more")
    separator = separator or find_separator([line for line in lines if line])
    records = without_quotes(lines, separator)
    table = Table.of(records, "\t" if separator == SPACES else separator, Numerals())
    if decimal_mark:
        numerals = Numerals.stated(decimal_mark)
    else:
        cells = [cell for row in spread(range(table.height), 200) for cell in table.cells(row, 30)]
        # Semicolons are the habit of places where a point groups thousands.
        numerals = Numerals.seen_in(cells, otherwise="" if separator == ";" else ".")
    open_ended = bool(table.lines) and table.line_numbers[-1] == len(lines)
    return replace(table, numerals=numerals, open_ended=open_ended)
