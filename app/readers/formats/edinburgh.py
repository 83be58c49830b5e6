"""Edinburgh Instruments (F900, Fluoracle): header rows with a value for each scan."""

import numpy as np

from app.readers.faults import cut_off, damaged
from app.readers.formats.declared import check_range
from app.readers.parts import Array, Part, eem, one_way
from app.readers.source import Source
from app.readers.tables.ending import check_ending
from app.readers.tables.headings import clean
from app.readers.tables.numerals import is_number, loose_number
from app.readers.tables.table import Table, extent


def recognises(source: Source) -> bool:
    return all(source.table.find(key) is not None for key in ("Type", "Start", "Stop", "Step"))


def read(source: Source) -> list[Part]:
    table = source.table
    types = table.field("Type")
    count = extent(types)
    after = range((table.find("Step") or 0) + 1, table.height)
    first = next((row for row in after if is_number(table.cells(row, 1)[0])), None)
    if first is None or not count:
        raise cut_off("no data follow its header")
    rows = range(first, table.height)
    check_ending(table, rows, source.notes)
    numbers = table.numbers(rows, range(count + 1), count + 1)
    points, scans = numbers[:, 0], numbers[:, 1:].T
    ends = np.concatenate([_numbers(table, "Start", count), _numbers(table, "Stop", count)])
    check_range("axis", points, ends.min(), ends.max())
    fixed, kinds = _numbers(table, "Fixed/Offset", count), {t.lower() for t in types[:count]}
    is_map = count > 1 and len(set(fixed)) == count and not np.isnan(fixed).any()
    if is_map and source.hints.kind != "spectrum":
        if kinds == {"emission scan"}:
            return [eem(fixed, points, scans)]
        if kinds == {"excitation scan"}:
            return [eem(points, fixed, scans.T)]
    if len(kinds) > 1:
        raise damaged("it holds scans of different types")
    names = [clean(name) for name in (table.field("Labels") + [""] * count)[:count]]
    is_spectrum = table.field("Xaxis")[:1] in ([], ["Wavelength"])
    return [one_way(points, "nm" if is_spectrum else "index", scans, names=names)]


def _numbers(table: Table, key: str, count: int) -> Array:
    return np.array([loose_number(cell) for cell in (table.field(key) + [""] * count)[:count]])
