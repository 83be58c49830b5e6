"""Refusing a small workbook that would fill the memory once it is read."""

import re
from collections import Counter

from app.readers.faults import damaged
from app.readers.limits import MOST_SHEET_CELLS, MOST_UNPACKED_BYTES, refuse_over

_ALWAYS_ALLOWED_CELLS = 1_000_000  # and one more for each byte, so that few can be empty
_MOST_STYLE_BYTES = 2**24
_PLACE = rb"""\sr\s*+=\s*+["']\$?([A-Za-z]*+)\$?0*+(\d++)["']"""
_ANY_PLACE = re.compile(_PLACE)
_FILLED_CELL = re.compile(_PLACE + rb"[^<>]*+(?<!/)>")
_UNPLACED = re.compile(rb"<(?:\w++:)?(row|c)(?=[\s>/])(?![^<>]*\sr\s*=)")


def refuse_expansion(members: dict[str, bytes]) -> None:
    """The library fills the rectangle up to the last cell, and copies shared text into cells."""
    styles = len(members.get("xl/styles.xml", b""))
    refuse_over(styles, _MOST_STYLE_BYTES, "bytes of styles", "expansion_too_large")
    cells = shared = longest = 0
    for xml in members.values():
        if b"sheetData" in xml:
            cells += _rectangle(xml)
            shared += len(re.findall(rb"""["']s["']""", xml))
        elif re.search(rb"<(?:\w++:)?sst[\s>]", xml):
            longest = max(longest, *map(len, re.split(rb"</(?:\w++:)?si>", xml)))
            declared = re.findall(rb"""uniqueCount\s*+=\s*+["']\+?(\d++)""", xml)
            if any(float(count) > len(xml) for count in declared):
                raise damaged("it declares more text than it holds")
    most = min(MOST_SHEET_CELLS, _ALWAYS_ALLOWED_CELLS + sum(map(len, members.values())))
    refuse_over(cells, most, "cells up to its last one", "expansion_too_large")
    refuse_over(shared * longest, MOST_UNPACKED_BYTES, "bytes of text", "expansion_too_large")


def _rectangle(xml: bytes) -> int:
    """A row or cell that gives no place follows the one before it, even if that is empty."""
    unplaced = Counter(_UNPLACED.findall(xml))
    letters, numbers = set(), set()
    for place in (_ANY_PLACE if unplaced else _FILLED_CELL).finditer(xml):
        if place[1] or unplaced:
            letters.add(place[1])
            numbers.add(place[2][:12])
    rows, columns = max(map(int, numbers), default=0), max(map(_column_number, letters), default=0)
    if unplaced:
        lines = re.split(rb"</(?:\w++:)?row>", xml)
        columns += max(len(_UNPLACED.findall(line)) for line in lines)
    return (rows + unplaced[b"row"]) * columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**i for i, letter in enumerate(letters.upper()[:-9:-1]))
