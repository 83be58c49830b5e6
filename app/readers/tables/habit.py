"""What a table's rows of data are like, and so where they begin and end."""

from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.readers.faults import quoted, unknown_format
from app.readers.signals import signal_named
from app.readers.tables.headings import count_statistics, is_unit, meaning
from app.readers.tables.numerals import count_numbers, is_missing, is_number
from app.readers.tables.separators import spread
from app.readers.tables.table import LONGEST_HEADER, Table, extent

_SAMPLED_CHARACTERS = 20_000
_MOST_NUMBERS_IN_A_FIELD = 8


@dataclass(frozen=True)
class Habit:
    table: Table
    numbers: int
    cells: int
    width: int
    first_column: int

    @classmethod
    def of(cls, table: Table) -> "Habit":
        longest = max(map(len, table.lines), default=1)
        # A few long rows of data must not be missed among many short ones of a header.
        long = [row for row, line in enumerate(table.lines) if 2 * len(line) > longest]
        count = min(200, max(7, _SAMPLED_CHARACTERS // longest))
        rows = sorted({*spread(range(table.height), count), *spread(long, 3)})
        sample = [table.cells(row) for row in rows]
        counts = np.array([count_numbers(cells) for cells in sample], dtype=int)
        if not (ranked := np.sort(counts[counts > 1])).size:
            raise _no_numbers(table)
        numbers = int(ranked[np.searchsorted(ranked.cumsum(), ranked.sum() / 2)])
        data = [cells for cells, count in zip(sample, counts, strict=True) if 2 * count > numbers]
        data = data[len(data) // 3 :]
        starts = sorted(next(i for i, cell in enumerate(cells) if cell) for cells in data)
        size = sorted(map(len, data))[len(data) // 2]
        width = max(extent(cells) for cells in data if len(cells) == size)
        return cls(table, numbers, size, width, starts[(len(starts) - 1) // 2])

    def first_row(self) -> int:
        """Of numbers, be they data or headings."""
        for row in range(min(self.table.height, LONGEST_HEADER)):
            if self._fits(row) and not self.is_field(row):
                return row
        raise _no_numbers(self.table)

    def end(self, first: int, notes: list[str]) -> int:
        table, end = self.table, self.table.height
        while end > first + 1 and not self._fits(end - 1):
            end -= 1
        # Stumps of rows stay in, to be refused. A footer begins with words, or after a gap.
        while end < table.height:
            cells = table.cells(end)
            follows = table.line_numbers[end] == table.line_numbers[end - 1] + 1
            has_ids = not is_number(table.cells(end - 1, 1)[0])
            may_be_cut = has_ids and table.open_ended and end == table.height - 1
            if not (is_number(cells[0]) or (follows and (may_be_cut or count_numbers(cells)))):
                break
            end += 1
        upwards = (table.cells(row, self.first_column + 2) for row in range(end - 1, first, -1))
        end -= count_statistics(next(filter(None, cells), "") for cells in upwards)
        if end < table.height:
            notes.append(f"From line {table.line_numbers[end]} on it holds no spectra.")
        return end

    def is_field(self, row: int) -> bool:
        """A line of a header such as `Range,400,700`, which a narrow table's rows resemble."""
        cells = self.table.cells(row)
        if not any(cells[1::2]) and self.table.between(row + 1, row + 2).find("Wavel.*") == 0:
            return True  # names above pairs of columns, which may well be numbers
        key = next((cell for cell in cells[: self.first_column + 1] if cell), "")
        if count_numbers(cells) > _MOST_NUMBERS_IN_A_FIELD or is_number(key) or meaning(key):
            return False
        if self.width - self.first_column == 2:
            return extent(cells) > self.width
        following = range(row + 1, min(row + 4, self.table.height))
        return any(self._is_headings(each) for each in following) and bool(key)

    def _is_headings(self, row: int) -> bool:
        cells = [cell for cell in self.table.cells(row) if cell]
        names = [cell for cell in cells[1:] if not (is_unit(cell) or signal_named(cell))]
        return bool(names and not count_numbers(cells) and meaning(cells[0]) in ("axis", "id"))

    def _fits(self, row: int) -> bool:
        cells = self.table.cells(row)
        if count_numbers(cells) >= max(2, self.numbers / 2):
            return True
        rest = cells[self.first_column :]
        is_sparse = len(cells) >= self.width and (self.width <= 3 or any(rest[1:]))
        return is_sparse and is_number(rest[0]) and all(is_number(c) or is_missing(c) for c in rest)


def _no_numbers(table: Table) -> InvalidInput:
    if not table.lines:
        return unknown_format("it is empty")
    return unknown_format(f"it starts with {quoted(table.lines[0])} and holds no table of numbers")
