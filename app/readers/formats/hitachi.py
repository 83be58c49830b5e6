"""Hitachi FL Solutions reports, in any language."""

import numpy as np

from app.readers.formats.declared import check_declared, declared_wavelengths
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables.plain import read_table

_MARKER = "Data Points|ﾃﾞｰﾀﾘｽﾄ"
_SATURATED = 9999.9


def recognises(source: Source) -> bool:
    table = source.table
    return table.header_mentions(r"[:：]\W{1,3}F-?[247]\d00") or table.find(_MARKER) is not None


def read(source: Source) -> list[Part]:
    marker = source.table.find(_MARKER)
    table = source.table if marker is None else source.table.between(marker + 1)
    parts = read_table(source, table, "excitation_across")
    check_declared(parts, declared_wavelengths(source.table))
    for part in parts:
        part.values[part.values == _SATURATED] = np.nan
    return parts
