"""A value in each row, with its wavelengths and the name of its sample."""

import re

import numpy as np

from app.errors import InvalidInput
from app.readers.axes import unit_named
from app.readers.faults import cut_off, damaged, listed, quoted
from app.readers.limits import refuse_too_many_samples, refuse_too_many_values
from app.readers.parts import Array, Part, agree, eem, one_way
from app.readers.signals import preferred, signal_named
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.cells import MOST_COLUMNS, Column
from app.readers.tables.columns import restarts
from app.readers.tables.ending import check_ending
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import (
    clean,
    is_remarks,
    longest_run,
    meaning,
    name_and_unit,
    words,
)
from app.readers.tables.ids import id_column
from app.readers.tables.numerals import is_missing, is_number
from app.readers.tables.table import Table, extent
from app.readers.tables.wide import facts_by_sample, side_columns

_HEADING_WITHIN = 30  # rows
_VALUE = r"values?|signal|fluorescence|fluo|response|int|y|z"


def find_long(table: Table) -> tuple[Block, list[int]] | None:
    """The table below its headings, and the columns of its axes."""
    for row in range(min(table.height - 1, _HEADING_WITHIN)):
        cells = table.cells(row, MOST_COLUMNS)
        width = extent(cells)
        if width < 3 or any(map(is_number, cells)) or longest_run(cells):
            continue
        keys = [meaning(cell) for cell in cells]
        axes = [keys.index(key) for key in ("excitation", "emission") if key in keys]
        if len(axes) < 2:
            axes = [i for i, key in enumerate(keys) if key in ("axis", "emission")]
            if len(axes) != 1 or not _names_samples(table, row, cells):
                continue
        below = table.cells(row + 1)
        if all(is_number(cell) for axis in axes for cell in below[axis : axis + 1]):
            rows = range(row + 1, _start_of_footer(table, row + 1, width))
            return Block(table, rows, width, 0, [cells[:width]], None), axes
    return None


def _start_of_footer(table: Table, first: int, width: int) -> int:
    """Short rows at the end are one if a gap sets them off."""
    end = table.height
    while end > first + 1 and extent(table.cells(end - 1)) < width:
        end -= 1
    numbers = table.line_numbers
    return next(
        (row for row in range(end, table.height) if numbers[row] > numbers[row - 1] + 1),
        table.height,
    )


def _names_samples(table: Table, header: int, headings: list[str]) -> bool:
    """A column of words, or of ids that repeat, as opposed to one more spectrum."""
    rows = range(header + 1, min(table.height, header + 200))
    columns = table.columns(rows, range(len(headings)))
    return any(
        not any(is_number(cell) or is_missing(cell) for cell in cells)
        or (meaning(heading) in ("id", "file") and 2 * len(set(cells)) <= len(cells))
        for heading, cells in zip(headings, columns, strict=True)
        if not is_remarks(heading)
    )


def read_long(source: Source, block: Block, axes: list[int]) -> list[Part]:
    check_ending(block.table, block.rows, source.notes)
    value = _value_column(source, block, axes)
    *places, values = (block.numbers(range(i, i + 1))[:, 0] for i in (*axes, value))
    others = [i for i in range(block.width) if i not in (*axes, value)]
    columns = side_columns(block, [i for i in others if not signal_named(block.headings[i])])
    ids = id_column(source, columns, unique=False)
    rows_of: dict[str, list[int]] = {}
    for row, name in enumerate(ids.cells if ids else [""] * len(values)):
        rows_of.setdefault(name, []).append(row)
    refuse_too_many_samples(len(rows_of))
    _refuse_short_ending([len(rows) for rows in rows_of.values()])
    columns = [column for column in columns if column is not ids]
    described, names = _descriptions(source, block, columns, rows_of)
    heading, parts, cells = block.headings[value], [], 0
    for (name, rows), facts in zip(
        rows_of.items(), facts_by_sample(names, described.facts), strict=True
    ):
        if len(axes) == 2:
            part = _pivot(name, places[0][rows], places[1][rows], values[rows])
        else:
            unit = unit_named(block.headings[axes[0]])
            repeats = values[rows].reshape(restarts(places[0][rows]), -1)
            points = places[0][rows[: repeats.shape[1]]]
            part = one_way(points, unit, repeats, signal_named(heading))
        refuse_too_many_values(cells := cells + part.values.size)
        part.names, part.names_are_ids = [clean(name)] * len(part.values), bool(ids)
        part.facts, part.layout = [dict(facts) for _ in part.values], "long-table"
        agree(part.about, described.about)
        parts.append(part)
    return parts


def _value_column(source: Source, block: Block, axes: list[int]) -> int:
    headings = {i: heading for i, heading in enumerate(block.headings) if i not in axes}
    if signals := {signal_named(text): i for i, text in headings.items() if signal_named(text)}:
        return signals[preferred(list(signals), source.hints.signal)]
    names = {i: words(name_and_unit(heading)[0]) for i, heading in headings.items()}
    first = block.table.cells(block.rows[0]) + [""] * block.width
    for found in (
        [i for i, name in names.items() if name and name == words(source.hints.variable or "")],
        [i for i, name in names.items() if re.fullmatch(_VALUE, name)],
        [i for i, name in names.items() if name and not meaning(name) and is_number(first[i])],
    ):
        if len(found) == 1:
            return found[0]
    raise InvalidInput(
        "variable_needed",
        f"Any of the columns {listed(headings.values())} could hold the signal. Name it in the "
        "form field `variable`.",
    )


def _descriptions(
    source: Source, block: Block, columns: list[Column], rows_of: dict[str, list[int]]
) -> tuple[Descriptions, list[str]]:
    """Reads each distinct description of a sample once, and says whose each is."""
    columns = [column for column in columns if column.heading]
    distinct = {
        (name, *(column.cells[row] for column in columns)): row
        for name, rows in rows_of.items()
        for row in (rows if columns else rows[:1])
    }
    lines = [block.table.line_numbers[block.rows[row]] for row in distinct.values()]
    described = Descriptions(source, block.table.numerals, [{} for _ in distinct])
    described.read(
        [Column(c.heading, [c.cells[row] for row in distinct.values()], lines) for c in columns]
    )
    return described, [key[0] for key in distinct]


def _refuse_short_ending(counts: list[int]) -> None:
    """Whether it is sorted by sample or by wavelength, a cut leaves the last samples short."""
    if counts[-1] < counts[0] and counts == sorted(counts, reverse=True) and len(set(counts)) == 2:
        raise cut_off(f"its last sample has {counts[-1]} values where its first has {counts[0]}")


def _pivot(name: str, excitation: Array, emission: Array, values: Array) -> Part:
    """Cells without a row, such as scatter that was taken out, are missing."""
    (down, i), (across, j) = (np.unique(x, return_inverse=True) for x in (excitation, emission))
    if len(down) * len(across) > 10 * len(values):
        raise damaged(f"the wavelengths of {quoted(name)} do not form a grid")
    if len(np.unique(i * len(across) + j)) < len(values):
        raise damaged(f"{quoted(name)} has two values for one pair of wavelengths")
    scan, length = (i, len(across)) if i[0] == i[min(1, len(i) - 1)] else (j, len(down))
    short = np.bincount(scan) < length
    if short.sum() == 1 and short[scan[-1]]:
        raise cut_off("its last scan is shorter than all the others")
    matrix = np.full((len(down), len(across)), np.nan)
    matrix[i, j] = values
    return eem(down, across, matrix)
