"""A column that describes samples, and the kinds of value in its cells."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_args

import orjson

from app.errors import InvalidInput
from app.readers.faults import listed, quoted
from app.readers.tables.headings import TIME_UNITS, UNIT, clean, words
from app.readers.tables.numerals import NUMBER, Numerals, is_missing, is_number
from app.schemas.samples import Role

MOST_COLUMNS = 300
RAMAN_SCAN = "raman_scan"
SET_COLUMNS = (
    "signal",
    "axis_unit",
    "axis_name",
    "time_unit",
    "blank_subtracted",
    "inner_filter_corrected",
    "raman_normalised",
    RAMAN_SCAN,
)

_ROLES = {words(role): role for role in (*get_args(Role), RAMAN_SCAN)} | {
    "blank": "solvent_blank",
    "solvent": "solvent_blank",
    **dict.fromkeys(("standard", "std", "calibration", "unknown"), "sample"),
}
_FACTOR = re.compile(r"(?:1 ?/|1 in|[x×])? ?(.+?)[ -]?(?:[x×]|fold)?", re.IGNORECASE)
_FAILED = re.compile(r"#.+|\?+")
AMOUNT = re.compile(rf"({NUMBER})(?:\s*(?:±|\+/?-)\s*{NUMBER})?\s*({UNIT})?")
"""A number, with any uncertainty and unit after it."""
UNKNOWN = re.compile(
    r"[<>≤≥].{1,20}|n[./]? ?[bdmnqt]\.?|(b|below |above )?(l?lo[dq]|[dq]l|lq)|traces?|tbd|pending"
    r"|not (detect|determin|measur|analy[sz]|test|quantifi)(ed|able)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    line_numbers: list[int]

    def filled(self) -> list[str]:
        return [cell for cell in self.cells if not is_missing(cell)]

    def is_numeric(self) -> bool:
        """Mostly. The exceptions are then faults, and not a reason to ignore the column."""
        cells = [cell for cell in self.filled() if not UNKNOWN.fullmatch(cell)]
        return 2 * sum(bool(is_number(c) or AMOUNT.fullmatch(c)) for c in cells) >= len(cells)


def refuse_failed(cell: str) -> None:
    """For columns in which an empty cell means a default, which a broken formula does not."""
    if _FAILED.fullmatch(cell):
        raise InvalidInput(
            "invalid_sample", f"{quoted(cell)} gives no value. Correct it, or leave the cell empty."
        )


def is_role(cell: str) -> bool:
    return words(cell) in _ROLES


def holds_roles(column: Column) -> bool:
    """Sample lists call the column `type`, a heading that other tables use for anything."""
    roles = {_ROLES.get(words(cell)) for cell in set(column.filled())}
    is_type = words(column.heading) in ("type", "sample type")
    return is_type and None not in roles and bool(roles - {"sample"})


def as_role(cell: str) -> str:
    if not is_role(cell):
        raise InvalidInput(
            "invalid_sample", f"{quoted(cell)} is no role. Use one of {listed(_ROLES.values())}."
        )
    return _ROLES[words(cell)]


def as_dilution(cell: str, heading: str, numerals: Numerals) -> float:
    """Only the heading `dilution` is the field of JSON. Other programs keep the inverse."""
    if words(cell) in ("undiluted", "neat"):
        return 1
    if ":" in cell or "%" in cell:
        raise InvalidInput(
            "not_a_number",
            f"{quoted(cell)} is read in two ways. Write the factor: 10 for one part in ten.",
        )
    spelled = _FACTOR.fullmatch(cell)
    factor = numerals.read(spelled[1] if spelled and is_number(spelled[1]) else cell)
    if 0 < factor < 1 and heading != "dilution":
        raise InvalidInput(
            "invalid_sample",
            f"{quoted(cell)} may be the fraction of sample, or mean that it was concentrated. "
            f"Write {1 / factor:.4g} for the first; for the second, head the column `dilution`.",
        )
    return factor


def split_time(text: str) -> tuple[str, str | None]:
    """`5 min` and `time_minutes` end in a unit."""
    for unit, spelling in TIME_UNITS.items():
        if match := re.fullmatch(rf"(.*[\d _/])(?:{spelling})", text[:100], re.IGNORECASE):
            return match[1].strip(), unit
    return text, None


def as_instant(cell: str) -> datetime | None:
    """None for a time without its zone, which stays text."""
    try:
        instant = datetime.fromisoformat(cell)
    except ValueError:
        return None
    return instant if instant.tzinfo else None


def as_json(cell: str) -> Any:
    try:
        return orjson.loads(cell)
    except orjson.JSONDecodeError:
        raise InvalidInput("invalid_sample", f"{quoted(cell)} is not JSON. Correct it.") from None


def as_setting(name: str, cell: str) -> Any:
    if name == RAMAN_SCAN:
        return as_json(cell)
    return {"true": True, "false": False}.get(cell.lower(), clean(cell))
