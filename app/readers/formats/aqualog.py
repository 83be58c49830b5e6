"""Horiba Aqualog: excitation across and descending, and emission by detector pixel."""

import numpy as np

from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables.numerals import loose_number
from app.readers.tables.plain import read_table
from app.readers.tables.table import Table

_SUBTRACTED = r"Sample\s?[-–—−]\s?Blank"
_HEADER_ROWS = 12


def recognises(source: Source) -> bool:
    table = source.table
    return _is_subtracted(table) or _is_as_exported(table, "Wavelength")


def read(source: Source) -> list[Part]:
    table = source.table
    is_as_exported = _is_as_exported(table, rf"Wavelength|{_SUBTRACTED}")
    parts = read_table(source, table, "excitation_across" if is_as_exported else None)
    if _is_subtracted(table) and parts[0].kind == "eem":
        source.notes.append("Its blank is already subtracted.")
        for part in parts:
            part.about["blank_subtracted"] = True
    if table.find("Normalized by .*") is not None:
        source.notes.append(
            "The instrument has normalised it. Say which corrections it made in "
            "`raman_normalised` and `inner_filter_corrected`, so that they are not repeated."
        )
    return parts


def _is_subtracted(table: Table) -> bool:
    return table.between(0, _HEADER_ROWS).header_mentions(_SUBTRACTED)


def _is_as_exported(table: Table, corner: str) -> bool:
    """As opposed to turned round, or another table with the same corner."""
    across = np.array([loose_number(cell) for cell in table.field(corner) if cell])
    (labels,) = table.columns(range(table.height)[-5:], [0])
    is_by_pixel = any(loose_number(label) % 1 > 0 for label in labels)
    return (
        len(across) > 1 and is_by_pixel and bool((np.diff(across) < 0).all() and across[-1] >= 200)
    )
