"""Numbers as people and instruments spell them."""

import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from app.errors import InvalidInput
from app.readers.faults import quoted

NUMBER = r"[-+]?(?:\d++(?:\.\d*+|,\d++)?|[.,]\d++)(?:[eE][-+]?\d++)?"

_PLAIN = re.compile(NUMBER)
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*+(?:(?!\1)[.,]\d++)?")
_ANY = re.compile(rf"(?:{NUMBER}|{_GROUPED.pattern})(?: *%)?")
_MISSING = re.compile(
    r"|n[./]?a\.?|[-+]?(nan|inf|infinity)|-?nan\(ind\)|null|none|[-–—?.*#]+|#[a-z/0]+[!?]?"
    r"|-?1[.,]#\w+|over(flow)?|ovrflw|sat(urated)?|[-+]?∞|非数[字値]|非數值",
    re.IGNORECASE,
)


def _tidy(cell: str) -> str:
    """12.5% is 12.5, since signals and concentrations in percent are kept as such."""
    cell = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    return cell[:-1].rstrip() if len(cell) > 1 and cell[-1] == "%" else cell


def is_number(cell: str) -> bool:
    return _ANY.fullmatch(cell if cell.isascii() else _tidy(cell)) is not None


def count_numbers(cells: list[str]) -> int:
    return sum(map(is_number, cells))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def loose_number(cell: str) -> float:
    """For headings and header fields, where a lone mark is decimal. NaN if it is no number."""
    if _PLAIN.fullmatch(cell):
        return float(cell.replace(",", "."))
    return Numerals(".,").read(cell) if is_number(cell) else math.nan


@dataclass(frozen=True)
class Numerals:
    """What a mark means in `1,234` or `1.234`. Every other number speaks for itself."""

    decimal: str = "."
    thousands: str = ""

    @classmethod
    def stated(cls, mark: str) -> "Numerals":
        return cls(mark, "," if mark == "." else ".")

    @classmethod
    def seen_in(cls, cells: list[str], otherwise: str) -> "Numerals":
        def telling(mark: str, other: str) -> Iterator[str]:
            marked = (c for c in cells if c.count(mark) == 1 and c.rfind(mark) > c.rfind(other))
            return (cell for cell in marked if is_number(cell) and not _EITHER.fullmatch(cell))

        commas = len(list(telling(",", ".")))
        points = len(list(islice(telling(".", ","), commas + 1)))
        return cls("," if commas > points else "." if points else otherwise)

    def read(self, cell: str) -> float:
        """NaN for a cell that says that it is missing."""
        cell = _tidy(cell)
        either = _EITHER.fullmatch(cell)
        if either and either[1] not in self.decimal + self.thousands:
            raise InvalidInput(
                "ambiguous_number",
                f"{quoted(cell)} may be a decimal or thousands. Send the form field "
                "`decimal_mark`, as a point or a comma.",
            )
        if _PLAIN.fullmatch(cell) and not (either and either[1] in self.thousands):
            return float(cell.replace(",", "."))
        if grouped := _GROUPED.fullmatch(cell):
            return float(cell.replace(grouped[1], "").replace(",", "."))
        if is_missing(cell):
            return math.nan
        raise InvalidInput(
            "not_a_number", f"{quoted(cell)} is not a number. Correct it, or leave the cell empty."
        )
