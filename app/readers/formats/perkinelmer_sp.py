"""PerkinElmer's binary .sp."""

from app.readers.axes import unit_named
from app.readers.faults import cut_off, damaged
from app.readers.formats.binary import even_axis, fields, floats, need, text
from app.readers.parts import Part, one_way
from app.readers.signals import signal_named
from app.readers.source import Source

_DATA_SET, _RANGE, _COUNT, _X_UNIT, _Y_UNIT, _DATA = 120, 35698, 35701, 35703, 35704, 35708
_MOST_BLOCKS = 10_000


def recognises(source: Source) -> bool:
    return source.content.startswith(b"PEPE") and b"\0" in source.content[:64]


def read(source: Source) -> list[Part]:
    content = source.content
    starts = _blocks(content)
    if not {_RANGE, _COUNT, _DATA} <= starts.keys():
        raise cut_off("it holds no spectrum")
    first, last = fields(content, starts[_RANGE], "<dd")
    (count,), (size,) = (fields(content, starts[key], "<I") for key in (_COUNT, _DATA))
    if size != 8 * count:
        raise damaged(f"a spectrum of {count} points has {size} bytes")
    x_unit, y_unit = (_label(content, starts.get(key)) for key in (_X_UNIT, _Y_UNIT))
    values = floats(content, starts[_DATA] + 4, count, "<f8")
    signal = signal_named(y_unit, or_letter=True)
    return [one_way(even_axis(first, last, count), unit_named(x_unit), values, signal)]


def _blocks(content: bytes) -> dict[int, int]:
    """Where the payload of each member of the data set starts, after its type tag."""
    starts: dict[int, int] = {}
    at, end = 44, len(content)
    for _ in range(_MOST_BLOCKS):
        if at >= end:
            break
        key, size = fields(content, at, "<Hi")
        need(content, at + 6, size)
        starts.setdefault(key, at + 8)
        at, end = (at + 6, at + 6 + size) if key == _DATA_SET else (at + 6 + size, end)
    return starts


def _label(content: bytes, start: int | None) -> str:
    return "" if start is None else text(content, start + 2, fields(content, start, "<H")[0])
