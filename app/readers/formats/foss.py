"""FOSS (ISI) .nir, and .cal with its reference values."""

import numpy as np

from app.readers.faults import damaged
from app.readers.formats.binary import even_axis, fields, floats, need, text
from app.readers.parts import Array, Part, one_way
from app.readers.source import Source

_HEADER, _RECORD_HEAD, _CONSTITUENTS, _INDEX_ENTRY = 896, 256, 128, 16
_MOST_SEGMENTS, _MOST_CONSTITUENTS = 7, 32
_DELETED = 15  # the byte of a record that says so


def recognises(source: Source) -> bool:
    """There is no signature, but the segments' lengths add up to the spectrum's."""
    content = source.content
    if len(content) < 176 or content[:2] not in (b"\1\0", b"\2\0"):
        return False
    (count,), (segments, *lengths) = fields(content, 6, "<H"), fields(content, 160, "<8H")
    return 1 <= segments <= _MOST_SEGMENTS and 0 < count == sum(lengths[:segments])


def read(source: Source) -> list[Part]:
    content = source.content
    spectra, deleted, count, constituents = fields(content, 2, "<4H")
    record = _RECORD_HEAD + -(-4 * count // 128) * 128 + _CONSTITUENTS
    need(content, _HEADER, (spectra + deleted) * (record + _INDEX_ENTRY))
    starts = range(_HEADER, _HEADER + (spectra + deleted) * record, record)
    kept = [start for start in starts if not content[start + _DELETED]]
    if not kept or len(kept) != spectra or constituents > _MOST_CONSTITUENTS:
        raise damaged(f"it declares {spectra} spectra and holds {len(kept)}")
    values = np.empty((spectra, count))
    for row, start in zip(values, kept, strict=True):
        row[:] = np.frombuffer(content, "<f4", count, start + _RECORD_HEAD)
    names = [text(content, start, 13) for start in kept]
    part = one_way(_wavelengths(content), "nm", values, names=names, names_are_ids=True)
    analytes = [text(content, 384 + 16 * i, 16) for i in range(constituents)]
    for facts, start in zip(part.facts, kept if analytes else [], strict=False):
        amounts = floats(content, start + record - _CONSTITUENTS, constituents, "<f4").tolist()
        known = zip(analytes, amounts, strict=True)
        facts["concentrations"] = {name: float(f"{x:.7g}") for name, x in known if x}
    if analytes:
        source.notes.append("Its reference values were read; a value of 0 counts as unknown.")
    return [part]


def _wavelengths(content: bytes) -> Array:
    segments, *lengths = fields(content, 160, "<8H")
    firsts, steps, lasts = floats(content, 204, 3 * _MOST_SEGMENTS, "<f4").reshape(3, -1)
    axes = []
    for length, first, step, last in zip(lengths[:segments], firsts, steps, lasts, strict=False):
        if not abs(first + step * (length - 1) - last) < abs(step) / 2:
            raise damaged(f"{length} steps of {step:g} nm do not lead from {first:g} to {last:g}")
        axes.append(even_axis(first, last, length))
    return np.concatenate(axes)
