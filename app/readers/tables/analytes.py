"""Which headings name an analyte, and which only seem to."""

import re

from app.errors import InvalidInput
from app.readers.faults import quoted
from app.readers.tables.cells import (
    SET_COLUMNS,
    Column,
)
from app.readers.tables.headings import (
    DILUTION,
    meaning,
    name_and_unit,
    numbered,
    words,
)

EXPLICIT = re.compile(r"(reference|added): (.+) \[(.*)\]")
ADDED = re.compile(r"(?:spiked?|added)[\s_:.]+(.+)|(.+?)[\s_]+(?:added|spiked?)", re.IGNORECASE)


def _may_be_dilution(heading: str) -> bool:
    name, unit = name_and_unit(heading)
    is_named = re.search(DILUTION, words(name)) and not EXPLICIT.fullmatch(heading)
    return bool(is_named) and unit in (None, "%") and meaning(heading) is None


def refuse_unclear_dilution(column: Column) -> None:
    """Taken as an analyte, it would leave every result too low."""
    if _may_be_dilution(column.heading) and column.is_numeric():
        raise InvalidInput(
            "invalid_heading",
            f"The column {quoted(column.heading)} may be the dilution. If so, head it `dilution` "
            "and give factors, such as 10; if not, name the analytes in `reference_columns`.",
        )


def is_plain_reference(heading: str, analyte: str, unit: str | None) -> bool:
    """Whether this heading, without the prefix `reference:`, would be read as meant."""
    is_taken = (
        meaning(heading) or ADDED.fullmatch(analyte) or heading in (*SET_COLUMNS, "metadata", "#")
    )
    looks_like_axis = numbered(heading)[0] == "" or heading.startswith("axis:")
    is_unclear = looks_like_axis or _may_be_dilution(heading)
    return not (is_taken or is_unclear) and analyte_in(heading) == (analyte, unit)


def analyte_in(heading: str) -> tuple[str, str | None]:
    explicit = EXPLICIT.fullmatch(heading)
    return (explicit[2], explicit[3] or None) if explicit else name_and_unit(heading)
