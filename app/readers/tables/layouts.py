"""Whether a block of numbers is an EEM, or spectra in rows or in columns."""

import re
from typing import Literal

import numpy as np

from app.errors import InvalidInput
from app.readers.axes import in_fluorescence_range, is_monotonic, is_regular, is_spectral
from app.readers.orientation import orientation_needed
from app.readers.parts import Array
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.columns import label_rows
from app.readers.tables.headings import (
    UNIT,
    WAVELENGTHS,
    Run,
    meaning,
    name_and_unit,
    numbered,
    words,
)
from app.readers.tables.numerals import is_missing, is_number, loose_number
from app.readers.tables.wide import refuse_broken_run
from app.schemas.uploads import Orientation

Layout = Literal["eem", "rows", "columns"]

_WIDEST_STEP = 20  # nm
_SHORTEST_SCAN = 20  # points, in steps of 1 nm
_MOST_REMARK_COLUMNS = 2
_EX_AND_EM = re.compile(r"\bλ?(ex|exc|excitation|em|emission)\b|励起|蛍光")


def key_column(block: Block) -> int | None:
    """The column that could be an axis."""
    run, columns = block.run, range(block.first_column, block.width)
    others = [i for i in columns if run is None or i not in run.columns]
    rows = [block.headings] if run else block.heading_rows
    named = (i for i in others[:3] + others[-1:] for row in rows if meaning(row[i]) == "axis")
    return next(named, others[0] if others else None)


def points_down(block: Block, key: int) -> Array | None:
    """The column's numbers. A few cells that are none are faults, to be reported later."""
    labels = block.texts(key)
    if (labelled := labelled_points(labels)) is not None:
        return labelled
    labels = labels[label_rows(labels) :]
    points = np.array([loose_number(label) for label in labels])
    points = points[~np.isnan(points)]
    return points if len(points) >= 0.75 * len(labels) else None


def labelled_points(labels: list[str]) -> Array | None:
    """As in `300 nm` or `Em300`. Samples, too, are numbered, but not with wavelengths."""
    label = words(numbered(labels[0])[0] or "")
    if label != "nm" and not _EX_AND_EM.search(label):
        return None
    points = np.array([numbered(each)[1] for each in labels])
    return points if is_spectral(points) else None


def is_axis(source: Source, block: Block, key: int, down: Array) -> bool:
    hints, columns = source.hints, block.width - block.first_column
    if any(meaning(row[key]) in WAVELENGTHS for row in block.heading_rows):
        return True
    is_wavelengths = is_spectral(down) and is_regular(down)
    if columns == 2 and is_wavelengths:  # whatever field of a header stands above it
        return True
    if meaning(block.headings[key]) or (hints.excitation_nm and hints.emission_nm and columns > 2):
        return False
    has_no_axis = hints.axis and (columns > 2 or not is_monotonic(down))
    return not has_no_axis and (columns == 2 or is_wavelengths)


def layout_of(
    source: Source, block: Block, run: Run, key: int, down: Array, stated: Orientation | None
) -> Layout:
    hints, corner, across = source.hints, block.headings[key], run.points
    is_matrix = _is_matrix(block, run, key, down)
    if hints.orientation in ("spectra_in_rows", "spectra_in_columns"):
        return "rows" if hints.orientation == "spectra_in_rows" else "columns"
    counts_down, counts_across = ((np.diff(points) == 1).all() for points in (down, across))
    is_eem = is_matrix and (hints.orientation or hints.kind == "eem")
    may_be_rows = is_spectral(across) or not is_spectral(down)
    if _describes_samples(source, corner) and may_be_rows and not is_eem:
        is_long = len(down) > max(len(across), _SHORTEST_SCAN) and not counts_down
        if is_matrix and is_long and is_spectral(down) and is_regular(down):
            raise _undecided(down, across)  # such as the samples 1001, 1002, 1003 in columns
        return "rows"
    names_axes = bool(_EX_AND_EM.search(words(f"{corner} {run.label}")))
    label_fits = names_axes or words(run.label) in ("", "nm", "x")
    if is_matrix and label_fits and hints.kind != "spectrum" and min(*down, *across) >= 100:
        if stated or hints.orientation or hints.kind == "eem" or names_axes:
            return "eem"
        if in_fluorescence_range(down) and in_fluorescence_range(across):
            if counts_down and len(down) < _SHORTEST_SCAN:  # such as the samples 301, 302, 303
                raise _undecided(down, across)
            is_bare = is_missing(corner) or is_number(corner) or meaning(corner) == "axis"
            # Any other corner may be the sample's name, or that of an analyte in round amounts.
            is_scan = is_regular(down) and len(down) > 4 and abs(down[1] - down[0]) <= _WIDEST_STEP
            if is_monotonic(across) and (is_scan or (is_bare and is_monotonic(down))):
                return "eem"
            if is_bare or is_regular(np.unique(down)):
                raise _undecided(down, across)
    if meaning(corner) in WAVELENGTHS:
        return "columns"
    if not (is_spectral(down) and is_regular(down)):
        return "rows"
    if not is_spectral(across):
        return "columns" if is_matrix or not run.label else "rows"
    if counts_down and not (counts_across and is_matrix):
        return "rows"
    refuse_broken_run(block, run)
    raise _undecided(down, across)


def _is_matrix(block: Block, run: Run, key: int, down: Array) -> bool:
    """Remarks may stand beside one, unless its first column could as well count the rows."""
    others = sorted(set(range(block.first_column, block.width)) - {key, *run.columns})
    if others and (len(others) > _MOST_REMARK_COLUMNS or (np.diff(down) == 1).all()):
        return False
    remarks = block.table.columns(block.rows, others) if others else []
    return not any(is_number(cell) for cells in remarks for cell in cells)


def _describes_samples(source: Source, corner: str) -> bool:
    named = [source.hints.id_column or "", *(source.hints.reference_columns or [])]
    name, unit = name_and_unit(corner)
    return bool(
        meaning(corner) not in (None, *WAVELENGTHS)
        or re.fullmatch(UNIT, unit or "")
        or (corner and {words(corner), words(name)} & set(map(words, named)))
    )


def _undecided(down: Array, across: Array) -> InvalidInput:
    return orientation_needed(
        f"Both its first row, {across[0]:g} to {across[-1]:g}, and its first column, {down[0]:g} "
        f"to {down[-1]:g}, could be wavelengths",
        "spectra_in_rows",
        "spectra_in_columns",
        "excitation_across",
        "excitation_down",
    )
