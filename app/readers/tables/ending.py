"""Whether a last line without a line end is whole. Many programs write none."""

import re
from collections.abc import Callable

from app.readers.faults import cut_off, quoted
from app.readers.tables.numerals import is_number, loose_number
from app.readers.tables.table import Table

_ENOUGH_TO_SHOW_A_HABIT = 50
_ROWS_COMPARED = 200


def check_ending(table: Table, rows: range, notes: list[str]) -> None:
    if not table.open_ended or rows.stop < table.height or not rows:
        return
    last = table.cells(rows[-1])
    (above,) = table.columns(rows[-_ROWS_COMPARED:-1], [len(last) - 1])
    if above and (len(table.cells(rows[-2])) > len(last) or (all(above) and not last[-1])):
        raise cut_off("its last line is shorter than the others, and has no line end")
    if above and _is_stump(last[-1], above, last[len(last) // 2 : -1]):
        raise cut_off(f"its last line ends in {quoted(last[-1])}, unlike the lines before it")
    if last[-1]:
        notes.append("Its last line has no line end. Check that the file is complete.")


def _is_stump(cell: str, above: list[str], beside: list[str]) -> bool:
    if not cell or not is_number(above[-1]):
        return False
    if re.fullmatch(r"[-+]?[.,]?|.*\d[.,]", cell) and cell[-1] != above[-1][-1]:
        return True
    for others in (above, above + beside):
        if any(_breaks_habit(cell, others, measure) for measure in (_after_the_point, _digits)):
            return True
    size, sizes = abs(loose_number(cell)), [abs(loose_number(other)) for other in above[-5:]]
    lost_exponent = size > 100 * max(sizes) and "e-" in above[-1].lower()
    is_whole = not _after_the_point(cell) and all(map(_after_the_point, above))
    return lost_exponent or (is_whole and 0 < size < min(sizes) / 5)


def _breaks_habit(cell: str, others: list[str], measure: Callable[[str], int]) -> bool:
    """Shorter than every other number: by far, or where nearly all are equally long."""
    lengths = [measure(other) for other in others]
    shortest = min(lengths)
    is_habit = lengths.count(shortest) >= max(_ENOUGH_TO_SHOW_A_HABIT, 0.9 * len(lengths))
    may_be_round = len(others) < _ENOUGH_TO_SHOW_A_HABIT or cell in ("0", "1", "100", "0.0", "1.0")
    return measure(cell) < shortest and (
        is_habit or (measure(cell) < shortest - 2 and not may_be_round)
    )


def _after_the_point(cell: str) -> int:
    return len(cell.lstrip("-+0123456789"))


def _digits(cell: str) -> int:
    return sum(map(str.isdigit, cell))
