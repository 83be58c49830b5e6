"""The `Time explicit` and `Wavelength explicit` text of TIMP and Glotaran."""

import re

from app.readers.faults import cut_off
from app.readers.parts import Part, one_way
from app.readers.source import Source
from app.readers.tables.ending import check_ending
from app.readers.tables.separators import SPACES
from app.readers.tables.table import split_text

_HEADER = re.compile(r"(time|wavelength)\s++explicit\s++intervalnr\s++(\d{1,9})\s", re.IGNORECASE)
_HEADER_WITHIN = 2000


def recognises(source: Source) -> bool:
    return source.sheet is None and bool(_HEADER.search(source.text, 0, _HEADER_WITHIN))


def read(source: Source) -> list[Part]:
    (explicit, declared), *_ = _HEADER.findall(source.text, 0, _HEADER_WITHIN)
    table = split_text(source.text.replace('"', " "), source.hints.decimal_mark, SPACES)
    count, first = int(declared), (table.find("intervalnr") or 0) + 1
    rows = range(first + 1, table.height)
    (labels,) = table.columns(rows, [0])
    if "integrated" in (labels := [label.lower() for label in labels]):  # a sum over wavelengths
        rows = rows[: labels.index("integrated")]
    if not rows or not count:
        raise cut_off("no data follow its header")
    check_ending(table, rows, source.notes)
    (across,) = table.numbers(range(first, first + 1), range(count), count)
    numbers = table.numbers(rows, range(count + 1), count + 1)
    down, values = numbers[:, 0], numbers[:, 1:]
    is_time = explicit.lower() == "time"
    times, points, values = (across, down, values.T) if is_time else (down, across, values)
    return [one_way(points, None, values, facts=[{"time": time} for time in times.tolist()])]
