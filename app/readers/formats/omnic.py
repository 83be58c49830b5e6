"""Thermo OMNIC: one spectrum (.spa) or a group (.spg)."""

import re

import numpy as np

from app.readers.faults import damaged
from app.readers.formats.binary import even_axis, fields, floats, need, text
from app.readers.parts import Part, one_way
from app.readers.source import Source

_HEADER, _DATA, _TITLE = 2, 3, 107
_SIZED = (_HEADER, _DATA, _TITLE, 27, 100, 101, 102, 103, 130)
_SATURATED_ABSORBANCE = 6.0
_UNITS = {1: "cm-1", 3: "nm", 4: "um", 32: "cm-1"}
_SIGNALS = {
    11: "reflectance_percent",
    12: "log_inverse_reflectance",
    15: "intensity",
    16: "transmittance_percent",
    17: "absorbance",
    20: "kubelka_munk",
    31: "raman",
}


def recognises(source: Source) -> bool:
    return source.content.startswith(b"Spectral Data File")


def read(source: Source) -> list[Part]:
    content = source.content
    (count,) = fields(content, 294, "<H")
    entries = [fields(content, 304 + 16 * i, "<BxII") for i in range(count)]
    for key, start, size in entries:
        if key in _SIZED:
            need(content, start, size)
    headers, data, titles = (
        [(start, size) for key, start, size in entries if key == wanted]
        for wanted in (_HEADER, _DATA, _TITLE)
    )
    if not data or len(headers) != len(data) or sum(size for _, size in data) > len(content):
        raise damaged(f"it lists {len(headers)} headers and {len(data)} blocks of data")
    names = [text(content, start, 256) for start, _ in titles]
    if len(names) != len(data):
        names = [text(content, 30, 256)] * len(data)
    return [
        _spectrum(content, header, *block, name)
        for (header, _), block, name in zip(headers, data, names, strict=True)
    ]


def _spectrum(content: bytes, header: int, start: int, size: int, title: str) -> Part:
    count, x_type, y_type, first, last = fields(content, header + 4, "<IB3xB3xff")
    if size != 4 * count:
        raise damaged(f"a spectrum of {count} points has {size} bytes")
    values, signal = floats(content, start, count, "<f4"), _SIGNALS.get(y_type)
    if signal == "absorbance":
        values[values == _SATURATED_ABSORBANCE] = np.nan
    name = re.sub(r"(?i)\.spa,.*", "", title)
    points, unit = even_axis(first, last, count), _UNITS.get(x_type, "index")
    return one_way(points, unit, values, signal, names=[name])
