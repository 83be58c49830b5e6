"""Reading binary fields without running off the end of a file."""

import struct
from typing import Any

import numpy as np

from app.readers.faults import cut_off, damaged
from app.readers.limits import MOST_POINTS, refuse_over
from app.readers.parts import Array


def need(content: bytes, start: int, size: int) -> None:
    if start < 0 or size < 0:
        raise damaged("it declares a negative size or position")
    if start + size > len(content):
        raise cut_off(f"it has {len(content)} bytes, and its contents need {start + size}")


def fields(content: bytes, start: int, layout: str) -> tuple[Any, ...]:
    need(content, start, struct.calcsize(layout))
    return struct.unpack_from(layout, content, start)


def floats(content: bytes, start: int, count: int, dtype: str) -> Array:
    need(content, start, count * np.dtype(dtype).itemsize)
    return np.frombuffer(content, dtype, count, start).astype(np.float64)


def text(content: bytes, start: int, size: int) -> str:
    return content[start : start + size].partition(b"\0")[0].decode("cp1252", "replace").strip()


def even_axis(first: float, last: float, count: int) -> Array:
    refuse_over(count, MOST_POINTS, "points in a spectrum")
    if count < 2 or first == last or not np.isfinite([first, last]).all():
        raise damaged(f"its axis is {count} points from {first:g} to {last:g}")
    return np.linspace(first, last, count)
