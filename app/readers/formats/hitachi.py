"""Hitachi FL Solutions reports. Their keywords are translated, so the rest is found by shape."""

import numpy as np

from app.readers.formats.declared import check_declared, declared_wavelengths
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables.plain import read_table
from app.readers.tables.table import Table

_MARKER = "Data Points|ﾃﾞｰﾀﾘｽﾄ"
_SATURATED = 9999.9


def recognises(source: Source) -> bool:
    table = source.table
    return table.header_mentions(r"[:：]\W{1,3}F-?[247]\d00") or _marker(table) is not None


def read(source: Source) -> list[Part]:
    marker, declared = _marker(source.table), declared_wavelengths(source.table)
    table = source.table if marker is None else source.table.between(marker + 1)
    parts = read_table(source, table, "excitation_across" if declared else None)
    check_declared(parts, declared)
    for part in parts:
        part.values[part.values == _SATURATED] = np.nan
    return parts


def _marker(table: Table) -> int | None:
    """It stands alone; other vendors give a count beside the same words."""
    return None if any(table.field(_MARKER)) else table.find(_MARKER)
