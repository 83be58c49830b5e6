"""Whether a last line without a line end is whole. Many programs write none."""

import re

from app.readers.faults import cut_off, quoted
from app.readers.tables.numerals import is_number, loose_number
from app.readers.tables.table import Table

_ENOUGH_TO_SHOW_A_HABIT = 50


def check_ending(table: Table, rows: range, notes: list[str]) -> None:
    if not table.open_ended or rows.stop < table.height or not rows:
        return
    last = table.cells(rows[-1])
    if not last[-1]:
        before = table.cells(rows[-2]) if len(rows) > 1 else last
        if len(last) < len(before) or _always_filled(table, rows[:-1], len(last) - 1):
            raise cut_off("its last line ends before its last value")
        return
    (above,) = table.columns(rows[-200:-1], [len(last) - 1])
    ends_early = len(rows) > 1 and len(table.cells(rows[-2])) > len(last)
    if ends_early or _is_stump(last[-1], above, last[len(last) // 2 : -1]):
        raise cut_off(f"its last line ends in {quoted(last[-1])}, unlike the lines before it")
    notes.append("Its last line has no line end. Check that the file is complete.")


def _always_filled(table: Table, rows: range, column: int) -> bool:
    return len(rows) >= _ENOUGH_TO_SHOW_A_HABIT and all(table.columns(rows, [column])[0])


def _is_stump(cell: str, above: list[str], beside: list[str]) -> bool:
    if not above or not is_number(above[-1]):
        return False
    if re.fullmatch(r"[-+]?[.,]?|.*\d[.,]", cell) and cell[-1] != above[-1][-1]:
        return True
    for others in (above, above + beside):
        endings = {_ending(other) for other in others}
        if len(endings) == 1 and len(others) >= _ENOUGH_TO_SHOW_A_HABIT:
            return len(_ending(cell)) < len(endings.pop())
    leap = abs(loose_number(cell)) > 100 * max(abs(loose_number(other)) for other in above[-5:])
    return leap and "e-" in above[-1].lower()  # it has lost its exponent


def _ending(cell: str) -> str:
    """The decimals and the exponent, as a pattern."""
    return re.sub(r"[-+\d]", "0", cell.lstrip("-+0123456789"))
