"""Bruker OPUS: a directory of typed blocks, of which one is the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from app.readers.faults import damaged, unknown_format
from app.readers.formats.binary import even_axis, fields, floats, need, text
from app.readers.limits import refuse_over
from app.readers.parts import Array, Part, one_way
from app.readers.signals import preferred
from app.readers.source import Source

_MOST_BLOCKS = 1000
_MOST_PARAMETERS = 200
# The fields of a block's type
_CHANNEL, _PARAMETERS, _CONTENT, _DERIVATIVE, _FORM = 0xC, 0x3F0, 0x1FC00, 0x60000, 0x380000
_REFERENCE_CHANNEL, _DATA_PARAMETERS, _SERIES, _COMPACT = 0x8, 0x10, 0x100000, 0x200000
_SUPERSEDED = 0x40000000
_SIGNALS = {
    1: "intensity",
    4: "absorbance",
    5: "transmittance",
    6: "kubelka_munk",
    10: "raman",
    11: "emission",
    12: "reflectance",
    15: "log_inverse_reflectance",
    16: "atr",
    17: "photoacoustic",
}
_UNITS = {"WN": "cm-1", "MI": "um", "NM": "nm"}


@dataclass(frozen=True)
class _Block:
    type: int
    size: int
    start: int

    @property
    def signal(self) -> str | None:
        """Of a spectrum of the sample; None for any other block."""
        if self.type & (_PARAMETERS | _DERIVATIVE) or self.type & _CHANNEL == _REFERENCE_CHANNEL:
            return None
        is_data = self.type & _FORM in (0, _SERIES, _COMPACT) and self.type & _CHANNEL
        return _SIGNALS.get((self.type & _CONTENT) >> 10) if is_data else None

    def is_described_by(self, other: "_Block") -> bool:
        return (self.type ^ other.type) & 0x3FFFFF == _DATA_PARAMETERS


def recognises(source: Source) -> bool:
    return source.content.startswith(b"\n\n\xfe\xfe")


def read(source: Source) -> list[Part]:
    content, blocks = source.content, _directory(source.content)
    described = [b for b in blocks if b.signal and any(map(b.is_described_by, blocks))]
    if not described:
        raise unknown_format("this OPUS file holds no spectrum of a sample")
    signal = preferred([block.signal for block in described], source.hints.signal)
    candidates = [block for block in described if block.signal == signal]
    block = max(candidates, key=lambda b: (b.type & _FORM, not b.type & _SUPERSEDED, b.start))
    if len(candidates) > 1:
        source.notes.append(f"It holds {signal} more than once; the last processed was read.")
    elif signal == "intensity" and not source.hints.signal:
        source.notes.append("It holds only the sample's single channel, which was read.")
    descriptions = [other for other in blocks if block.is_described_by(other)]
    for other in sorted(
        descriptions, key=lambda other: other.type != block.type + _DATA_PARAMETERS
    ):
        found = _parameters(content, other)
        if (values := _values(content, block, found)) is not None:
            points = even_axis(found["FXV"], found["LXV"], found["NPT"])
            return [one_way(points, _UNITS.get(found.get("DXU", "WN"), "index"), values, signal)]
    raise damaged(f"its {signal} does not have the length and extremes recorded for it")


def _directory(content: bytes) -> list[_Block]:
    start, _, count = fields(content, 12, "<III")
    refuse_over(count, _MOST_BLOCKS, "blocks")
    entries = [fields(content, start + 12 * i, "<III") for i in range(count)]
    blocks = [_Block(kind, 4 * words, at) for kind, words, at in entries if at]
    for block in blocks:
        need(content, block.start, block.size)
    return blocks


def _parameters(content: bytes, block: _Block) -> dict[str, Any]:
    found: dict[str, Any] = {"CSF": 1.0, "MNY": 0.0, "MXY": 0.0}
    at = block.start
    for _ in range(_MOST_PARAMETERS):
        if at + 8 > block.start + block.size or (name := text(content, at, 3)) == "END":
            break
        kind, words = fields(content, at + 4, "<HH")
        is_number = kind < 2
        value = fields(content, at + 8, ("<i", "<d")[kind])[0] if is_number else None
        found[name] = value if is_number else text(content, at + 8, 2 * words)
        at += 8 + 2 * words
    numbers = [found.get(name) for name in ("FXV", "LXV", "CSF", "MNY", "MXY")]
    if not (isinstance(found.get("NPT"), int) and all(isinstance(n, int | float) for n in numbers)):
        raise damaged("the axis of its spectrum is not recorded")
    return found


def _values(content: bytes, block: _Block, found: dict[str, Any]) -> Array | None:
    """None if the parameters are those of another block."""
    count, dtype = found["NPT"], "<i4" if found.get("DPF") == 2 else "<f4"
    if not 0 < 4 * count <= block.size:
        return None
    if block.type & _FORM == _SERIES:
        return _series(content, block, count, dtype) * found["CSF"]
    start = block.start + (block.size - 4 * count if block.type & _FORM == _COMPACT else 0)
    values = floats(content, start, count, dtype) * found["CSF"]
    recorded = np.array([found["MNY"], found["MXY"]])
    error = np.abs([values.min(), values.max()] - recorded).max()
    return values if not recorded.any() or error <= 1e-4 * np.abs(recorded).max() else None


def _series(content: bytes, block: _Block, count: int, dtype: str) -> Array:
    spectra, offset, size, trailer = fields(content, block.start + 4, "<IIII")
    if not spectra or size < 4 * count or offset + spectra * (size + trailer) > block.size:
        raise damaged("its series of spectra does not fit its block")
    starts = (block.start + offset + i * (size + trailer) for i in range(spectra))
    return np.array([floats(content, start, count, dtype) for start in starts])
