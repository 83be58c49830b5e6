"""Finding the block of numbers in a table, between whatever stands above and below it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from app.readers.axes import is_counting, is_monotonic, is_regular, is_spectral
from app.readers.faults import cut_off, quoted, unknown_format
from app.readers.parts import Array
from app.readers.tables.ending import check_ending
from app.readers.tables.headings import Run, is_total, is_unit, longest_run, meaning
from app.readers.tables.numerals import Numerals, is_missing, is_number, loose_number
from app.readers.tables.separators import spread
from app.readers.tables.table import LONGEST_HEADER, Table, extent

_MOST_HEADING_ROWS = 4
_SAMPLED_CHARACTERS = 60_000
_FEW_NUMBERS = 8  # as many as a header field may hold


@dataclass(frozen=True)
class Block:
    table: Table
    rows: range
    width: int
    first_column: int
    """Those to the left of it are a margin."""
    heading_rows: list[list[str]]
    """Each has `width` cells. With a run, the first is the one that holds it."""
    run: Run | None

    @cached_property
    def headings(self) -> list[str]:
        """Without a run, the lowest row that holds more than units."""
        named = [row for row in self.heading_rows if not any(map(is_unit, row))]
        rows = self.heading_rows[:1] if self.run else named or self.heading_rows[:1]
        return rows[-1] if rows else [""] * self.width

    def numbers(self, columns: range) -> Array:
        return self.table.numbers(self.rows, columns, self.width)

    def texts(self, column: int) -> list[str]:
        return self.table.columns(self.rows, [column])[0]


def _count(cells: list[str]) -> int:
    return sum(map(is_number, cells))


@dataclass(frozen=True)
class _Habit:
    """What the rows of data are like."""

    numbers: int
    cells: int
    width: int
    first_column: int

    @classmethod
    def of(cls, table: Table) -> "_Habit | None":
        longest = max(map(len, table.lines), default=1)
        rows = spread(range(table.height), min(200, max(7, _SAMPLED_CHARACTERS // longest)))
        sample = [table.cells(row) for row in rows]
        counts = np.array([_count(cells) for cells in sample], dtype=int)
        if not (ranked := np.sort(counts[counts > 1])).size:
            return None
        numbers = int(ranked[np.searchsorted(ranked.cumsum(), ranked.sum() / 2)])
        data = [cells for cells, count in zip(sample, counts, strict=True) if 2 * count > numbers]
        data = data[len(data) // 3 :]
        starts = [next(i for i, cell in enumerate(cells) if cell) for cells in data]
        size = sorted(map(len, data))[len(data) // 2]
        width = max(extent(cells) for cells in data if len(cells) == size)
        return cls(numbers, size, width, sorted(starts)[len(starts) // 2])

    def fits(self, cells: list[str]) -> bool:
        count = _count(cells)
        if count >= max(2, self.numbers / 2):
            return count > _FEW_NUMBERS or is_number(cells[0]) or not self._is_field(cells)
        rest = cells[self.first_column :]
        sparse = len(cells) >= self.width and (self.width <= 3 or any(rest[1:]))
        return sparse and is_number(rest[0]) and all(is_number(c) or is_missing(c) for c in rest)

    def _is_field(self, cells: list[str]) -> bool:
        """Such as `Range,400,700` above two columns."""
        return self.width == 2 and extent(cells) > 2


def find_block(table: Table, notes: list[str]) -> Block:
    habit = _Habit.of(table)
    candidates = range(min(table.height, LONGEST_HEADER))
    first = next((row for row in candidates if habit and habit.fits(table.cells(row))), None)
    if habit is None or first is None:
        start = f"it starts with {quoted(table.lines[0])} and" if table.lines else "it is empty or"
        raise unknown_format(f"{start} holds no table of numbers")
    end = _end_of_data(table, first, habit, notes)
    header = _numbered_header(table, range(first, end), habit)
    if header is None:
        rows = range(first, end)
        above = [table.cells(row) for row in range(max(0, first - _MOST_HEADING_ROWS), first)]
        heading_rows = [cells for cells in above if extent(cells) >= habit.width - 1]
        width, run = habit.width, None
    else:
        start_row = header + 1
        while start_row < min(end, header + _MOST_HEADING_ROWS) and not _count(
            table.cells(start_row)
        ):
            start_row += 1
        rows = range(start_row, end)
        heading_rows = [table.cells(row) for row in range(header, start_row)]
        if _lacks_corner(heading_rows[0], table, rows, habit):
            heading_rows[0].insert(0, "")
        width = max(extent(heading_rows[0]), min(habit.width, len(heading_rows[0])))
        run = _numbered_run(heading_rows[0], table.numerals)
    if not rows:
        raise cut_off("no data follow its headings")
    check_ending(table, rows, notes)
    padded = [(cells + [""] * width)[:width] for cells in heading_rows]
    first_column = min(habit.first_column, run.columns.start) if run else habit.first_column
    return Block(table, rows, width, first_column, padded, run)


def _end_of_data(table: Table, first: int, habit: _Habit, notes: list[str]) -> int:
    end = table.height
    while end > first + 1 and not habit.fits(table.cells(end - 1)):
        end -= 1
    # Stumps of data rows stay in, to be refused. A footer begins with words or after a gap.
    while end < table.height:
        cells = table.cells(end)
        follows = table.line_numbers[end] == table.line_numbers[end - 1] + 1
        is_stump = follows and table.open_ended and end == table.height - 1 and cells[0][:1] != "*"
        if not (is_stump or is_number(cells[0]) or (follows and _count(cells))):
            break
        end += 1
    while end > first + 1 and any(map(is_total, table.cells(end - 1, habit.first_column + 1))):
        end -= 1
    if end < table.height:
        notes.append(f"From line {table.line_numbers[end]} on it holds no spectra.")
    return end


def _numbered_header(table: Table, rows: range, habit: _Habit) -> int | None:
    """The row whose headings are a series of numbers, as opposed to data."""
    cells = table.cells(rows[0])
    run = _without_corner(longest_run(cells))
    (below,) = table.columns(rows[1:6], [habit.first_column])
    corner = cells[habit.first_column] if habit.first_column < len(cells) else ""
    if run and meaning(corner) in ("id", "file", "axis"):
        return rows[0]
    above = range(rows[0] - 1, max(0, rows[0] - _MOST_HEADING_ROWS) - 1, -1)
    full_rows = [row for row in above if sum(map(bool, table.cells(row))) >= habit.width - 1]
    for row in full_rows:
        upper = longest_run(table.cells(row))
        if upper is None or not is_monotonic(upper.points):
            continue
        if is_spectral(upper.points) or 2 * len(upper.points) > habit.numbers:
            return row
    if run is None:
        return None
    is_axis = is_spectral(run.points) or (is_counting(run.points) and len(run.points) > 2)
    if not is_number(corner):
        heads_numbers = not full_rows and (not corner or all(map(is_number, below)))
        return rows[0] if is_axis or heads_numbers else None
    if len(cells) == habit.cells - 1 and is_monotonic(run.points):
        return rows[0]
    goes_down = is_regular(np.array([loose_number(cell) for cell in [corner, *below]]))
    has_words = any(not (is_number(cell) or is_missing(cell)) for cell in cells)
    is_axis &= has_words or (is_regular(run.points) and habit.width > 2)
    return rows[0] if is_axis and not (goes_down and len(below) > 1) else None


def _numbered_run(headings: list[str], numerals: Numerals) -> Run | None:
    run = longest_run(headings)
    if run and not run.label:  # 1,100 may be a wavelength with its thousands marked
        pairs = zip(run.columns, run.points, strict=True)
        points = [numerals.read(headings[i]) if point < 20 else point for i, point in pairs]
        run = replace(run, points=np.array(points))
    return _without_corner(run)


def _without_corner(run: Run | None) -> Run | None:
    """Programs that write only numbers put one, often 0, in the corner."""
    if (
        run is None
        or run.columns.start
        or is_spectral(run.points)
        or not is_spectral(run.points[1:])
    ):
        return run
    return replace(run, columns=run.columns[1:], points=run.points[1:])


def _lacks_corner(headings: list[str], table: Table, rows: range, habit: _Habit) -> bool:
    """As R writes row names, and as any heading row looks when spaces are the separator."""
    if (len(headings), extent(headings)) != (habit.cells - 1, habit.width - 1):
        return False
    if meaning(headings[0]) in ("id", "file", "axis"):
        return False
    (labels,) = table.columns(rows, [0])
    numbers = np.array([loose_number(label) for label in labels])
    return is_regular(numbers) or (is_number(headings[0]) and bool(np.isnan(numbers).all()))
