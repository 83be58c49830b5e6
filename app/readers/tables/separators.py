"""Finding what separates the cells of a text, and taking its quotes off."""

import csv
import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from app.readers.faults import cut_off, damaged
from app.readers.tables.numerals import NUMBER, is_number

T = TypeVar("T")

SPACES = " "
HIDDEN = "\x1f"  # stands for a separator inside a cell

_SEPARATORS = ("\t", ";", "|", ",")
_GLUED_NUMBERS = re.compile(rf"{NUMBER}(?:[\t;,| ]++{NUMBER})++[;,|]?")
_QUOTED = re.compile(r'"[^"]*+"')


def spread(items: Sequence[T], count: int) -> list[T]:
    """Evenly from the first to the last."""
    if len(items) <= count:
        return list(items)
    return [items[i * (len(items) - 1) // (count - 1)] for i in range(count)]


def find_separator(lines: list[str]) -> str:
    """The one that leaves most numbers standing alone. Spaces count only where no other works."""
    numbers = dict.fromkeys((*_SEPARATORS, SPACES), 0)
    divided = numbers.copy()
    for whole in [*spread(lines, 50), max(lines, key=len, default="")]:
        line = _QUOTED.sub(lambda m: "0" if is_number(m[0][1:-1]) else "x", whole[:600])
        counts = {each: _count_numbers(line.split(each)) for each in _SEPARATORS if each in line}
        for each, count in counts.items():
            numbers[each] += count
            divided[each] += 1
        if not any(counts.values()) and (count := _count_numbers(line.split())) > 1:
            numbers[SPACES] += count
    return max(numbers, key=lambda each: (numbers[each], divided[each]))


def _count_numbers(cells: list[str]) -> int:
    cells = [cell.strip() for cell in cells]
    others = [cell for cell in cells if " " in cell or not is_number(cell)]
    if len(cells) < 2 or any(map(_GLUED_NUMBERS.fullmatch, others)):
        return 0
    return len(cells) - len(others)


def without_quotes(lines: list[str], separator: str) -> Iterator[tuple[int, str]]:
    """Each record with its line number. Spaces as a separator become tabs."""
    joiner = "\t" if separator == SPACES else separator
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        if '"' not in line:
            if separator == SPACES:  # a unit in brackets belongs to the heading before it
                line = "\t".join(line.split()).replace("\t(", " (").replace("\t[", " [")
            yield number, line
            continue
        if separator == SPACES:
            line = line.replace("\t", " ").strip()
        # Most of a long line is numbers after the last quote, which need no parsing.
        end = line.find(separator, line.rfind('"'))
        if end < 0 or separator == SPACES or line.count('"') % 2:
            end = len(line)
        try:
            record = _continued(line[:end], numbered, number)
            cells = next(csv.reader(record, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise damaged(f"the quotes in line {number} do not close") from None
        yield number, joiner.join(cell.replace(joiner, HIDDEN) for cell in cells) + line[end:]


def _continued(line: str, rest: Iterator[tuple[int, str]], number: int) -> Iterator[str]:
    """Asked for more only while a quoted cell is open."""
    yield line
    for _, following in rest:
        yield f" {following}"
    raise cut_off(f"a quote in line {number} never closes")
