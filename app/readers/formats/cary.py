"""Cary Eclipse CSV: a pair of columns for each scan, named `<sample>_EX_<wavelength>`."""

import re
from dataclasses import replace

import numpy as np

from app.readers.faults import cut_off, damaged, quoted
from app.readers.parts import Array, Part, eem
from app.readers.resampling import stack_scans
from app.readers.source import Source
from app.readers.tables.columns import scans_in_pairs
from app.readers.tables.ending import check_ending
from app.readers.tables.headings import clean
from app.readers.tables.numerals import is_number, loose_number
from app.readers.tables.plain import read_table
from app.readers.tables.table import Table, extent

_SCAN = r"(.*)[_ ](EX|EM)[_ ](\d+(?:[.,]\d+)?)"
_AXIS = r"Wavelength \(nm\)"
_SATURATED = 1000.0


def recognises(source: Source) -> bool:
    table = source.table
    row = table.find(_AXIS)
    is_named = row == 1 and not any(table.cells(0)[1::2])
    is_eclipse = table.field(_AXIS)[:1] == ["Intensity (a.u.)"]
    return _is_eem_in_pairs(table) or _has_z_axis(table) or (is_named and is_eclipse)


def read(source: Source) -> list[Part]:
    table = source.table
    if _is_eem_in_pairs(table):
        return _eems(source)
    if _has_z_axis(table):  # the row below the names numbers the scans
        names = table.cells(0)[0] + table.lines[1]
        table = replace(table.between(2), lines=[names, *table.lines[3:]])
    parts = read_table(source, table.between(0, _end_of_data(table)))
    for part in parts:
        part.values[part.values == _SATURATED] = np.nan
    return parts


def _has_z_axis(table: Table) -> bool:
    return table.height > 3 and table.cells(0, 3)[2:] == ["Z Axis"]


def _is_eem_in_pairs(table: Table) -> bool:
    """Scans that all share their fixed wavelength are one-way spectra."""
    names = [] if (row := table.find(_SCAN)) is None else table.cells(row)
    titles = (re.fullmatch(_SCAN, name, re.IGNORECASE) for name in names[::2])
    return len({title[3] for title in titles if title}) > 1 and not names[1]


def _eems(source: Source) -> list[Part]:
    table = source.table.between(source.table.find(_SCAN) or 0)
    names = table.cells(0)
    titles = [re.fullmatch(_SCAN, name, re.IGNORECASE) for name in names[: extent(names) : 2]]
    rows, width = range(2, _end_of_data(table)), 2 * len(titles)
    if not rows:
        raise cut_off("no data follow the names of its scans")
    check_ending(table, rows, source.notes)
    values = table.numbers(rows, range(width), width)
    values[:, 1::2][values[:, 1::2] == _SATURATED] = np.nan
    # Samples may be interleaved. A wavelength that comes again begins a repeat of the sample.
    samples: dict[tuple[str, str, int], dict[float, tuple[Array, Array]]] = {}
    repeats: dict[tuple[str, float], int] = {}
    for title, scan, name in zip(titles, scans_in_pairs(values), names[::2], strict=False):
        if title is None:
            raise damaged(f"the scan {quoted(name)} is not named after its wavelength")
        sample, fixed = title[1], loose_number(title[3])
        repeats[sample, fixed] = repeats.get((sample, fixed), 0) + 1
        samples.setdefault((sample, title[2].upper(), repeats[sample, fixed]), {})[fixed] = scan
    parts = []
    for (sample, held, _), scans in samples.items():
        points, matrix = stack_scans(list(scans.values()), source.notes)
        axes = (np.array(list(scans)), points)
        part = eem(*axes, matrix) if held == "EX" else eem(*axes[::-1], matrix.T)
        part.names = [clean(sample)]
        parts.append(part)
    return parts


def _end_of_data(table: Table) -> int:
    """The method log starts with the name of a scan."""
    (name,) = table.cells(0, 1)
    firsts = ((row, table.cells(row, 1)[0]) for row in range(2, table.height))
    for row, cell in firsts:
        follows = table.line_numbers[row] == table.line_numbers[row - 1] + 1
        is_name = cell == name or not is_number(cell)
        if re.fullmatch(_SCAN, cell, re.IGNORECASE) or (cell and is_name and not follows):
            return row
    return table.height
