"""A wide table turned round: a column for each sample, and rows that describe the samples."""

import re
from dataclasses import replace

import numpy as np

from app.readers.axes import is_regular, is_spectral
from app.readers.parts import Array
from app.readers.signals import signal_named
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.columns import MOST_LABEL_ROWS
from app.readers.tables.ending import check_ending
from app.readers.tables.headings import UNIT, WAVELENGTHS, longest_run, meaning, name_and_unit
from app.readers.tables.numerals import loose_number
from app.readers.tables.table import Table, extent

_FEWEST_POINTS = 10
_LONG_SCAN = 100  # points


def find_transposed(source: Source, table: Table) -> Block | None:
    """Its rows are the descriptions, wherever they stood, and then the wavelengths."""
    hints = source.hints
    if table.height <= _FEWEST_POINTS or hints.orientation not in (None, "spectra_in_columns"):
        return None
    middle = table.cells(table.height // 2)
    key, width = next((i for i, cell in enumerate(middle) if cell), 0), extent(middle)
    if width - key < 3 or hints.axis or hints.kind == "eem" or not loose_number(middle[key]) > 0:
        return None
    (labels,) = table.columns(range(table.height), [key])
    points = np.array([loose_number(label) for label in labels])
    numbered = np.flatnonzero(~np.isnan(points))
    data = range(numbered[0], numbered[-1] + 1)
    above = range(max(0, data.start - MOST_LABEL_ROWS // 2), data.start)
    down = points[numbered]
    if len(down) < _FEWEST_POINTS or not (is_spectral(down) and is_regular(down)):
        return None
    if (names := _row_of_names(table, above, key, range(width, len(middle) + 1))) is None:
        return None
    width = extent(table.cells(names))
    heads = [row for row in above if row == names or _is_heading(labels[row], row > names)]
    below = range(data.stop, min(table.height, data.stop + MOST_LABEL_ROWS // 2))
    described = [
        row
        for row in (*above, *below)
        if row not in heads and _describes(table.cells(row), key, width, names < row < data.start)
    ]
    has_axis = any(meaning(labels[row]) in WAVELENGTHS for row in heads)
    if not described and meaning(labels[names]) not in ("id", "file"):
        return None
    if not (described or has_axis or hints.orientation or _is_scan(table, data, key, down)):
        return None
    check_ending(table, data, source.notes)
    if left := [row for row in range(data.stop, table.height) if row not in described]:
        source.notes.append(f"From line {table.line_numbers[left[0]]} on it holds no spectra.")
    headings = [(table.cells(row) + [""] * width)[:width] for row in heads]
    turned = replace(table.picked([*described, *data]), open_ended=False)
    return Block(turned, range(turned.height), width, key, headings, None)


def _row_of_names(table: Table, above: range, key: int, widths: range) -> int | None:
    """None too where the table is an EEM or a wide one, with wavelengths across."""
    full = {row: cells for row in above if extent(cells := table.cells(row)) in widths}
    for wanted in (("id", "file"), WAVELENGTHS):
        for row, cells in full.items():
            if meaning(cells[key]) in wanted and not signal_named(cells[key + 1]):
                run = longest_run(cells[key:])
                return None if run and is_spectral(run.points) else row
    return None


def _is_heading(label: str, is_below_names: bool) -> bool:
    return meaning(label) in WAVELENGTHS or (is_below_names and not label)


def _describes(cells: list[str], key: int, width: int, is_inside: bool) -> bool:
    """As opposed to a title, a footer or the settings of a scan."""
    if is_inside or extent(cells) != width:
        return is_inside and extent(cells) <= width <= len(cells)
    has_unit = re.fullmatch(UNIT, name_and_unit(cells[key])[1] or "")
    return bool(has_unit) or meaning(cells[key]) in ("dilution", "role", "group", "time")


def _is_scan(table: Table, data: range, key: int, down: Array) -> bool:
    """Samples, too, may be numbered 1001, 1002 and on, but their values do not change smoothly."""
    if (np.abs(np.diff(down)) != 1).any():
        return True
    values = np.array([loose_number(cell) for cell in table.columns(data, [key + 1])[0]])
    return len(down) >= _LONG_SCAN and bool(np.abs(np.diff(values)).mean() < values.std() / 2)
