"""Reading a table without a vendor's marks, in whichever layout it has."""

from dataclasses import replace

import numpy as np

from app.errors import InvalidInput
from app.readers.bare import excitation_first, samples_first
from app.readers.faults import listed, unknown_format
from app.readers.orientation import oriented_eem
from app.readers.parts import Part, channels, eem, one_way
from app.readers.source import Source
from app.readers.tables.block import Block, find_block
from app.readers.tables.columns import read_columns
from app.readers.tables.headings import (
    Run,
)
from app.readers.tables.layouts import is_axis, key_column, labelled_points, layout_of, points_down
from app.readers.tables.long import find_long, read_long
from app.readers.tables.numerals import is_missing, is_number
from app.readers.tables.table import Table
from app.readers.tables.transposed import find_transposed
from app.readers.tables.wide import read_wide
from app.schemas.uploads import Orientation


def read(source: Source) -> list[Part]:
    if found := find_long(source.table):
        return read_long(source, *found)
    table = source.table.without_empty_columns()
    if block := find_transposed(source, table):
        return read_columns(source, block, block.first_column)
    return read_table(source, table)


def read_table(source: Source, table: Table, stated: Orientation | None = None) -> list[Part]:
    """`stated` is how the file's vendor lays out an EEM."""
    block = find_block(table, source.notes)
    key = key_column(block)
    down = None if key is None else points_down(block, key)
    if block.run is None:
        if key is not None and down is not None and is_axis(source, block, key, down):
            return read_columns(source, block, key)
        return [_read_without_axes(source, block)]
    if key is None or down is None:
        return [read_wide(source, block, block.run)]
    layout = layout_of(source, block, block.run, key, down, stated)
    if layout == "columns":
        return read_columns(source, block, key)
    if layout == "rows":
        return [read_wide(source, block, block.run)]
    if labelled_points(block.texts(key)) is None:
        down = block.numbers(range(key, key + 1))[:, 0]
    values = block.numbers(block.run.columns)
    return [
        replace(oriented_eem(source, down, block.run.points, values, stated), layout="eem-matrix")
    ]


def _read_without_axes(source: Source, block: Block) -> Part:
    hints, first = source.hints, block.table.cells(block.rows[0])[: block.width]
    labels = (i + 1 for i, cell in enumerate(first) if not (is_number(cell) or is_missing(cell)))
    columns = range(max(labels, default=block.first_column), block.width)
    is_labelled = columns.start > block.first_column or bool(block.heading_rows)
    if hints.excitation_nm and hints.emission_nm and columns:
        excitation, emission = np.array(hints.excitation_nm), np.array(hints.emission_nm)
        shape = (len(excitation), len(emission))
        values = excitation_first(block.numbers(columns), shape, hints.orientation)
        return eem(excitation, emission, values, layout="eem-matrix")
    if not (hints.axis or hints.axis_unit == "index") or len(columns) < 2:
        if block.heading_rows and len(columns) < 20:
            raise unknown_format(f"its headings are {listed(filter(None, block.headings))}")
        raise InvalidInput(
            "axis_needed",
            f"It holds {len(block.rows)} × {len(columns)} numbers and no axis. Give the "
            "wavelengths in the form field `axis`, or for an EEM in `excitation_nm` and "
            "`emission_nm`, or send `axis_unit=index` to work with channel numbers.",
        )
    if is_labelled and hints.orientation != "spectra_in_columns":
        columns = columns[-len(hints.axis) :] if hints.axis and block.heading_rows else columns
        return read_wide(source, block, Run(columns, channels(len(columns)), ""))
    values = block.numbers(columns)
    if hints.axis:
        values = samples_first(values, len(hints.axis), hints.orientation)
    elif hints.orientation == "spectra_in_columns":
        values = values.T
    return one_way(channels(values.shape[1]), "index", values, layout="wide-table")
