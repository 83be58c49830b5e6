"""Finding the block of numbers in a table, between whatever stands above and below it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from app.readers.axes import is_counting, is_monotonic, is_regular, is_spectral
from app.readers.faults import cut_off
from app.readers.parts import Array
from app.readers.tables.ending import check_ending
from app.readers.tables.habit import Habit
from app.readers.tables.headings import Run, is_unit, longest_run, meaning
from app.readers.tables.numerals import Numerals, count_numbers, is_missing, is_number, loose_number
from app.readers.tables.table import Table, extent

_MOST_HEADING_ROWS = 4
_FEWEST_POINTS_BELOW_ZERO = 10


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


def find_block(table: Table, notes: list[str]) -> Block:
    habit = Habit.of(table)
    first = habit.first_row()
    rows = range(first, habit.end(first, notes))
    has_zero_corner = _has_zero_corner(table, rows) and len(table.cells(first)) == habit.cells
    header = first if has_zero_corner else _numbered_header(table, rows, habit)
    if header is None:
        above = (_headings(row, habit) for row in range(max(0, first - _MOST_HEADING_ROWS), first))
        heading_rows = [c for c in above if habit.width - 1 <= extent(c) <= habit.cells]
        # Headings beyond the values are those of empty columns, unless they are a title.
        heading_rows = [c for c in heading_rows if extent(c) <= habit.width or _is_full(c, habit)]
        width, run = habit.width, None
    else:
        below = range(header + 1, min(rows.stop, header + _MOST_HEADING_ROWS))
        start = next((row for row in below if count_numbers(table.cells(row))), below.stop)
        rows = range(start, rows.stop)
        heading_rows = [_headings(row, habit) for row in range(header, start)]
        if has_zero_corner:
            heading_rows[0][0] = ""
        elif rows and _lacks_corner(heading_rows[0], rows, habit):
            heading_rows[0].insert(habit.first_column, "")
        width = max(extent(heading_rows[0]), min(habit.width, len(heading_rows[0])))
        run = _without_corner(_numbered_run(heading_rows[0], table.numerals), habit)
    if not rows:
        raise cut_off("no data follow its headings")
    check_ending(table, rows, notes)
    padded = [(cells + [""] * width)[:width] for cells in heading_rows]
    if run and header is not None:
        _take_side_headings(table, header, padded, range(habit.first_column, run.columns.start))
    first_column = min(habit.first_column, run.columns.start) if run else habit.first_column
    if run and not padded[0][0] and meaning(padded[0][1]) in ("axis", "emission"):
        first_column = 1  # pandas and R write row numbers in front
    return Block(table, rows, width, first_column, padded, run)


def _is_full(cells: list[str], habit: Habit) -> bool:
    return all(cells[habit.first_column + 1 : extent(cells)]) and not count_numbers(cells)


def _headings(row: int, habit: Habit) -> list[str]:
    """Where spaces separate cells, a comment's mark stands in one of its own."""
    cells = habit.table.cells(row)
    return cells[1:] if cells[0] == "#" and extent(cells) == habit.width + 1 else cells


def _take_side_headings(table: Table, header: int, rows: list[list[str]], side: range) -> None:
    """`id` and its neighbours may stand a row above or below the wavelengths."""
    if len(side) < 2 or any(rows[0][i] for i in side):
        return
    for cells in (*rows[1:2], table.cells(header - 1) if header else []):
        names = cells[side.start : side.stop]
        if len(names) == len(side) and any(meaning(name) in ("id", "file") for name in names):
            rows[0][side.start : side.stop], cells[side.start : side.stop] = names, [""] * len(side)
            return


def _has_zero_corner(table: Table, rows: range) -> bool:
    """Above a column of wavelengths, 0 is no point of theirs: its row holds times or the like."""
    corner, *across = (loose_number(cell) for cell in table.cells(rows[0]) if cell)
    if corner != 0 or len(across) < 2 or len(rows) < _FEWEST_POINTS_BELOW_ZERO:
        return False
    down = np.array([loose_number(label) for label in table.columns(rows[1:], [0])[0]])
    return is_monotonic(np.array(across)) and is_spectral(down) and is_regular(down)


def _numbered_header(table: Table, rows: range, habit: Habit) -> int | None:
    """The row whose headings are a series of numbers: the first row of numbers, or one above."""
    cells = table.cells(rows[0])
    run = _without_corner(longest_run(cells), habit)
    corner = cells[habit.first_column] if habit.first_column < len(cells) else ""
    if run and meaning(corner) in ("id", "file", "axis"):
        return rows[0]
    above = range(max(0, rows[0] - _MOST_HEADING_ROWS), rows[0])
    least = habit.width - habit.first_column - 1
    full = [row for row in above[::-1] if sum(map(bool, table.cells(row))) >= least]
    for row in full:
        upper = longest_run(headings := table.cells(row))
        if upper is None or not is_monotonic(upper.points) or habit.is_field(row):
            continue
        is_bare = not upper.label and meaning(headings[0]) == "id"
        if is_bare or is_spectral(upper.points) or 2 * len(upper.points) > habit.numbers:
            return row
    if run is None:
        return None
    is_axis = is_spectral(run.points) or (is_counting(run.points) and len(run.points) > 2)
    (below,) = table.columns(rows[1:6], [habit.first_column])
    if not is_number(corner):
        heads_numbers = not full and (not corner or all(map(is_number, below)))
        return rows[0] if is_axis or heads_numbers else None
    if len(cells) == habit.cells - 1 and is_monotonic(run.points):
        return rows[0]
    down = np.array([loose_number(cell) for cell in [corner, *below[:2]]])
    if least < 2 or (len(down) > 2 and is_regular(down)):
        return None
    has_words = any(not (is_number(cell) or is_missing(cell)) for cell in cells)
    return rows[0] if is_axis and (has_words or is_regular(run.points)) else None


def _numbered_run(headings: list[str], numerals: Numerals) -> Run | None:
    run = longest_run(headings)
    if run and not run.label:  # 1,100 may be a wavelength with its thousands marked
        pairs = zip(run.columns, run.points, strict=True)
        points = [
            numerals.read(headings[i]) if point < 20 and is_number(headings[i]) else point
            for i, point in pairs
        ]
        run = replace(run, points=np.array(points))
    return run


def _without_corner(run: Run | None, habit: Habit) -> Run | None:
    """Programs that write only numbers put one, often 0, in the corner."""
    if run is None or run.label or run.columns.start != habit.first_column:
        return run
    if is_spectral(run.points) or not is_spectral(run.points[1:]):
        return run
    return replace(run, columns=run.columns[1:], points=run.points[1:])


def _lacks_corner(headings: list[str], rows: range, habit: Habit) -> bool:
    """As R writes row names, and as any heading row looks when spaces are the separator."""
    first = "".join(headings[habit.first_column :][:1])
    if extent(headings) != habit.width - 1 or not first or meaning(first) in ("id", "file", "axis"):
        return False
    (labels,) = habit.table.columns(rows, [habit.first_column])
    numbers = np.array([loose_number(label) for label in labels])
    if is_number(first) and (
        np.isnan(numbers).all() or (is_spectral(numbers) and is_regular(numbers))
    ):
        return True
    return len(headings) == habit.cells - 1 and is_regular(numbers)
