"""A spectrum in each row, beside columns that describe it. An EEM or array takes several rows."""

import math
import re
from dataclasses import replace

import numpy as np

from app.errors import InvalidInput
from app.readers.axes import is_spectral, unit_named
from app.readers.faults import cut_off, damaged, listed, quoted
from app.readers.limits import refuse_over
from app.readers.parts import Array, Facts, Part, Scale
from app.readers.signals import signal_named
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.cells import MOST_COLUMNS, Column
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import (
    Run,
    clean,
    continues,
    is_units_row,
    meaning,
    name_and_unit,
    numbered,
)
from app.readers.tables.ids import id_column
from app.readers.tables.numerals import is_missing, is_number

_NAMED_AXIS = re.compile(r"axis: (.+) \[(.*)\]")


def read_wide(source: Source, block: Block, run: Run) -> Part:
    values = block.numbers(run.columns)
    columns = side_columns(block, [i for i in range(block.width) if i not in run.columns])
    refuse_broken_run(block, run)
    _refuse_second_header(block, run, values)
    ways = [column for column in columns if _is_axis(column)]
    columns = [column for column in columns if column not in ways]
    ids = id_column(source, columns, unique=not ways)
    names = [clean(cell) for cell in ids.cells] if ids else [""] * len(values)
    described = Descriptions(source, block.table.numerals, [{} for _ in values])
    described.read([column for column in columns if column is not ids])
    corner = block.headings[block.first_column]
    below = [row[run.columns.start] for row in block.heading_rows[1:]]
    wording = " ".join([run.label, *below, corner if "wave" in corner.lower() else ""])
    about = {"signal": signal_named(corner.partition("data:")[2])} | described.about
    scale = Scale("axis", run.points, unit_named(wording))
    part = Part("spectrum", [scale], values, names, described.facts, about, bool(ids), "wide-table")
    for row in block.heading_rows[1:]:
        if (
            ids
            and any(row)
            and not is_units_row(row)
            and all(is_missing(row[i]) for i in run.columns)
        ):
            source.notes.append(f"The row {quoted(next(filter(None, row)))} holds no spectrum.")
    return _folded(part, ways, block) if ways else part


def refuse_broken_run(block: Block, run: Run) -> None:
    """One wrong heading would turn part of the spectrum into references."""
    if block.run is None:
        return
    ends = {run.columns.start - 1: run.points[:2], run.columns.stop: run.points[:-3:-1]}
    for index in set(range(block.first_column + 1, block.width)) - set(run.columns):
        heading = block.headings[index]
        is_stray = numbered(heading)[0] == run.label
        if index in ends and (is_missing(heading) or continues(heading, *ends[index])):
            is_stray = any(map(is_number, block.texts(index)))
        if is_stray:
            raise InvalidInput(
                "invalid_heading",
                f"The wavelengths in the headings break off at or before column "
                f"{block.table.column_number(index)}, "
                f"{quoted(heading)}. Give each column a heading, and keep them together.",
            )


def _refuse_second_header(block: Block, run: Run, values: Array) -> None:
    """Tables that were pasted one below the other bring their headings along."""
    if block.run is None:
        return
    corner = block.headings[block.first_column]
    is_repeat = (values[:, :3] == run.points[:3]).all(axis=1) & is_spectral(run.points)
    if meaning(corner) == "id" and is_spectral(run.points):
        is_named = np.array([cell == corner for cell in block.texts(block.first_column)])
        is_repeat |= is_named & (values[:, 0] >= run.points.min() / 2)
    if is_repeat.any():
        line = block.table.line_numbers[block.rows[int(is_repeat.argmax())]]
        raise InvalidInput(
            "invalid_heading", f"Line {line} holds headings again. Send each table as its own file."
        )


def side_columns(block: Block, indices: list[int]) -> list[Column]:
    refuse_over(len(indices), MOST_COLUMNS, "columns besides the spectra")
    lines = block.table.line_numbers[block.rows.start : block.rows.stop]
    columns = []
    units = next((r for r in block.heading_rows[1:] if is_units_row([r[i] for i in indices])), None)
    for index, cells in zip(indices, block.table.columns(block.rows, indices), strict=True):
        heading, unit = block.headings[index], units[index].strip("()[]") if units else ""
        if heading and not (is_missing(unit) or name_and_unit(heading)[1]):
            heading = f"{heading} [{unit}]"
        if heading or any(cells):
            columns.append(Column(heading, cells, lines))
    return columns


def _is_axis(column: Column) -> bool:
    varies = meaning(column.heading) == "excitation" and len(set(column.cells)) > 1
    return varies or bool(_NAMED_AXIS.fullmatch(column.heading))


def _folded(part: Part, ways: list[Column], block: Block) -> Part:
    """The rows of each sample, as one array."""
    samples = {name: i for i, name in enumerate(dict.fromkeys(part.names))}
    scales, places = [], [np.array([samples[name] for name in part.names])]
    for column in ways:
        points, place = np.unique(_numbers(column, block), return_inverse=True)
        named = _NAMED_AXIS.fullmatch(column.heading)
        name, unit = (named[1], named[2] or None) if named else ("excitation", "nm")
        scales.append(Scale(name, points, unit))
        places.append(place)
    shape = (len(samples), *(len(scale.points) for scale in scales))
    if len(part.values) < math.prod(shape):
        raise cut_off(f"it has {len(part.values)} of the {math.prod(shape)} rows of its samples")
    order = np.ravel_multi_index(places, shape)
    if len(np.unique(order)) < len(order):
        raise damaged(f"a sample has two rows for the same {listed(s.name for s in scales)}")
    is_eem = not any(_NAMED_AXIS.fullmatch(column.heading) for column in ways)
    last = Scale("emission", part.scales[0].points, "nm")
    if not is_eem:
        name, unit = part.about.pop("axis_name", "axis"), part.about.pop("axis_unit", None)
        last = Scale(str(name), last.points, unit)
    return replace(
        part,
        kind="eem" if is_eem else "array",
        scales=[*scales, last],
        values=part.values[order.argsort()].reshape(*shape, -1),
        names=list(samples),
        facts=facts_by_sample(part.names, part.facts),
    )


def _numbers(column: Column, block: Block) -> Array:
    return np.array([block.table.numerals.read(cell) for cell in column.cells])


def facts_by_sample(names: list[str], rows: list[Facts]) -> list[Facts]:
    """A sample's rows may repeat what is known of it, or give it once."""
    merged: dict[str, Facts] = {}
    for name, facts in zip(names, rows, strict=True):
        known = merged.setdefault(name, {})
        for key, value in facts.items():
            if key == "metadata":
                known.setdefault(key, value)
            elif known.setdefault(key, value) != value:
                raise InvalidInput(
                    "invalid_sample",
                    f"The rows of {quoted(name)} differ in their {key}. Make them agree, or name "
                    "the columns of known values in `reference_columns`.",
                )
    return list(merged.values())
