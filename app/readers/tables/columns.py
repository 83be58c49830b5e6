"""An axis down one column and a spectrum in each other, or an axis beside each spectrum."""

import re
from dataclasses import replace

import numpy as np

from app.errors import InvalidInput
from app.readers.axes import is_regular, unit_named
from app.readers.faults import cut_off, damaged, hint_conflict, listed
from app.readers.limits import refuse_too_many_samples
from app.readers.parts import Array, Part, agree, eem, one_way
from app.readers.signals import signal_named
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.cells import Column
from app.readers.tables.channels import spectra_among
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import clean, continues, is_remarks, meaning
from app.readers.tables.numerals import is_number, loose_number
from app.readers.tables.separators import HIDDEN

MOST_LABEL_ROWS = 40


def label_rows(labels: list[str]) -> int:
    """Rows above the first wavelength describe the samples, as columns do in a wide table."""
    return next((i for i, label in enumerate(labels[:MOST_LABEL_ROWS]) if is_number(label)), 0)


def read_columns(source: Source, block: Block, axis: int) -> list[Part]:
    described = block.rows[: label_rows(block.texts(axis))]
    block = replace(block, rows=block.rows[len(described) :])
    if block.rows.start and len(block.rows) > 1:
        top = range(block.rows.start - 1, block.rows.start + 2)
        ((above, *first_points),) = block.table.columns(top, [axis])
        if continues(above, *map(loose_number, first_points)):  # a faulty row, and no heading
            block = replace(block, rows=range(top.start, block.rows.stop))
    start = axis if axis < block.width - 1 else block.first_column
    if any(
        signal_named(row[i]) for row in block.heading_rows for i in range(block.first_column, start)
    ):
        raise InvalidInput(
            "invalid_heading",
            "Spectra stand on both sides of its axis. Put each axis to the left of its spectra.",
        )
    stop = block.width - is_remarks(block.headings[-1])
    values = block.numbers(range(start, stop))
    used = {i: column for i, column in enumerate(values.T, start) if not np.isnan(column).all()}
    if (points := used.pop(axis, None)) is None or not used:
        raise damaged("it has no values beside its axis")
    refuse_too_many_samples(len(used))
    empty = (block.headings[i] for i in range(axis + 1, stop) if i not in used)
    if names := list(filter(None, empty)):
        source.notes.append(f"The columns {listed(names)} hold no spectra.")
    _refuse_split_decimals(block, list(used.values()))
    unit = unit_named(" ".join(row[axis] for row in block.heading_rows))
    unit = unit or (None if block.run else unit_named(" ".join(block.headings[:3])))
    if _is_in_pairs(block, range(axis, stop), points, used):
        return _pairs(source, block, values, axis, unit)
    signal, kept = spectra_among(source, block, list(used))
    spectra = np.array([used[index] for index in kept])
    part = one_way(points, unit, spectra, signal, layout="column-table")
    if len(kept) == 1 and (scans := restarts(points)) > 1:
        return [_unstacked(source, part, scans)]
    if (excitation := source.hints.excitation_nm) and len(excitation) == len(kept):
        return [eem(np.array(excitation), points, spectra, layout="eem-matrix")]
    part.names = _names(block, kept) or part.names
    _describe(source, block, described, part, axis, kept)
    return [part]


def _refuse_split_decimals(block: Block, spectra: list[Array]) -> None:
    """With commas for both, `400,0,052` looks like two spectra of whole numbers."""
    table = block.table
    if table.separator != "," or len(spectra) not in (2, 3) or all(block.headings):
        return
    text = "\n".join(table.lines[block.rows.start : block.rows.stop][:1000])
    if not re.search(f"[.{HIDDEN}]", text) and (
        re.search(r",0\d", text) or np.ptp(spectra[-2]) <= 3
    ):
        raise InvalidInput(
            "ambiguous_number",
            "Commas seem to mark both its decimals and its columns. Export it with semicolons, "
            "tabs or decimal points; or, if these are whole numbers, give each column a heading.",
        )


def _names(block: Block, columns: list[int], *, offsets: tuple[int, ...] = (0,)) -> list[str]:
    """From the row of headings that is marked as ids, or else tells most columns apart."""
    for row in block.heading_rows:
        if offsets == (0,) and meaning(row[block.first_column]) == "id":
            return [clean(row[i]) for i in columns]
    rows = [[row[i + offset] for i in columns] for row in block.heading_rows for offset in offsets]
    rows = [row for row in rows if not any(signal_named(c) or meaning(c) == "axis" for c in row)]
    best = max(rows, key=lambda row: len(set(row) - {""}), default=[])
    return [clean(name) for name in best]


def _describe(
    source: Source, block: Block, rows: range, part: Part, axis: int, used: list[int]
) -> None:
    table, columns = block.table, []
    table.cell_counts(rows, block.width)
    for row in rows:
        cells, lines = table.cells(row), [table.line_numbers[row]] * len(used)
        columns.append(Column(cells[axis], [cells[index] for index in used], lines))
    time = re.search(r"(?i)\btime\b( ?[(\[]\w+[)\]])?", block.headings[axis])
    if block.run and (time or source.hints.time_unit) and all(map(is_number, part.names)):
        lines = [table.line_numbers[0]] * len(used)
        columns.append(Column(time[0] if time else "time", part.names, lines))
    described = Descriptions(source, table.numerals, part.facts)
    described.read(columns)
    agree(part.about, described.about)


def _is_in_pairs(block: Block, columns: range, points: Array, used: dict[int, Array]) -> bool:
    if len(columns) % 2 or (second := used.get(columns.start + 2)) is None:
        return False
    if any(meaning(row[columns.start + 2]) == "axis" for row in block.heading_rows):
        return True
    return bool(np.allclose(second[:5], points[:5], rtol=0.01) and is_regular(second[:20]))


def scans_in_pairs(values: Array) -> list[tuple[Array, Array]]:
    """Scans differ in length, so each keeps the rows in which it has a wavelength."""
    pairs = zip(values[:, ::2].T, values[:, 1::2].T, strict=True)
    return [(x[~np.isnan(x)], y[~np.isnan(x)]) for x, y in pairs]


def _pairs(source: Source, block: Block, values: Array, axis: int, unit: str | None) -> list[Part]:
    scans = {axis + 1 + 2 * i: scan for i, scan in enumerate(scans_in_pairs(values))}
    signal, kept = spectra_among(source, block, list(scans))
    names = _names(block, kept, offsets=(-1, 0)) or [""] * len(kept)
    return [
        one_way(scans[index][0], unit, scans[index][1], signal, names=[name], layout="column-table")
        for index, name in zip(kept, names, strict=True)
    ]


def restarts(points: Array) -> int:
    """How many times the same axis runs down the column."""
    starts = np.flatnonzero(points == points[0])
    length = int(starts[1]) if len(starts) > 1 else 0
    if length < 2 or not np.array_equal(points, np.resize(points[:length], len(points))):
        return 1
    if len(points) % length:
        raise cut_off(f"its last scan has {len(points) % length} of {length} points")
    return len(starts)


def _unstacked(source: Source, part: Part, scans: int) -> Part:
    (scale,), hints = part.scales, source.hints
    values = part.values.reshape(scans, -1)
    points = scale.points[: values.shape[1]]
    if hints.kind == "spectrum":
        return one_way(points, scale.unit, values, layout="stacked-scans")
    if hints.excitation_nm is None:
        raise InvalidInput(
            "axis_needed",
            f"It holds {scans} emission scans, one below the other, without their excitation "
            "wavelengths. Give those in the form field `excitation_nm`, as first:last:step, or "
            "send `kind=spectrum` to keep the scans apart.",
        )
    if len(hints.excitation_nm) != scans:
        given = f"{len(hints.excitation_nm)} wavelengths"
        raise hint_conflict("excitation_nm", given, f"the file has {scans} scans")
    return eem(np.array(hints.excitation_nm), points, values, layout="stacked-scans")
