"""PerkinElmer's text spectra (PEDS), as the LS 55 and the Lambda and Spectrum series write."""

import re

from app.readers.axes import unit_named
from app.readers.faults import cut_off
from app.readers.formats.declared import check_count
from app.readers.parts import Part, one_way
from app.readers.signals import signal_named
from app.readers.source import Source
from app.readers.tables.ending import check_ending
from app.readers.tables.separators import SPACES
from app.readers.tables.table import split_text


def recognises(source: Source) -> bool:
    return source.sheet is None and bool(re.match(r"PE [A-Z]{2} .{0,80}PEDS", source.text))


def read(source: Source) -> list[Part]:
    header, marker, _ = source.text.partition("#DATA")
    graph = header.partition("#GR")[2][:2000].splitlines()[1:]
    if not marker or len(graph) < 7:
        raise cut_off("it lacks the sections #GR and #DATA of a spectrum saved as ASCII")
    x_unit, y_unit, *_, count = (line.strip() for line in graph[:7])
    table = split_text(source.text, source.hints.decimal_mark, SPACES)
    rows = range((table.find("#DATA") or 0) + 1, table.height)
    check_count(len(rows), count)
    check_ending(table, rows, source.notes)
    points, values = table.numbers(rows, range(2), 2).T
    return [one_way(points, unit_named(x_unit), values, signal_named(y_unit, or_letter=True))]
