"""ASD FieldSpec and LabSpec. Since the first version, they store counts and a white reference."""

import re

import numpy as np

from app.readers.faults import damaged
from app.readers.formats.binary import even_axis, fields, floats
from app.readers.parts import Part, one_way
from app.readers.signals import preferred
from app.readers.source import Source

_HEADER = 484
_NUMBER_FORMATS = {0: "<f4", 2: "<f8"}
_SIGNALS = {1: "reflectance", 6: "transmittance", 8: "absorbance"}


def recognises(source: Source) -> bool:
    return bool(re.match(rb"ASD|as[2-9]", source.content)) and b"\0" in source.content[:_HEADER]


def read(source: Source) -> list[Part]:
    content = source.content
    kind, first, step, number_format, count = fields(content, 186, "<B4xffB4xH")
    if (dtype := _NUMBER_FORMATS.get(number_format)) is None:
        raise damaged(f"its number format is {number_format}")
    points = even_axis(first, first + step * (count - 1), count)
    values, signal = floats(content, _HEADER, count, dtype), _SIGNALS.get(kind, "intensity")
    if not content.startswith(b"ASD"):
        at = _HEADER + count * np.dtype(dtype).itemsize
        (description,) = fields(content, at + 18, "<H")
        white = floats(content, at + 20 + description, count, dtype)
        if source.hints.signal:
            signal = preferred(["intensity", *_SIGNALS.values()], source.hints.signal) or signal
        if signal != "intensity":
            values = -np.log10(values / white) if signal == "absorbance" else values / white
        elif not source.hints.signal and white.any():
            source.notes.append("It holds raw counts; `signal=reflectance` uses its reference.")
    (flags,), splices = fields(content, 422, "<B"), fields(content, 444, "<ff")
    # A bit for each of the three detectors says that it was saturated, though not where.
    values[flags >> np.searchsorted(splices, points) & 1 == 1] = np.nan
    return [one_way(points, "nm", values, signal)]
