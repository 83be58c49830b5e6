"""Concentrations whose analyte or unit stands in a column, and not in their heading."""

import re
from itertools import pairwise

from app.errors import InvalidInput
from app.readers.faults import listed, quoted
from app.readers.limits import refuse_over
from app.readers.tables.cells import MOST_COLUMNS, Column
from app.readers.tables.headings import UNIT, meaning, name_and_unit, words

_AMOUNT = r"conc(entration)?|value|amount|result|content"
_ANALYTE = r"analyte|compound|component|constituent|parameter"


def with_named_amounts(columns: list[Column]) -> list[Column]:
    """A column for each analyte. A column of units belongs to the numbers on its left."""
    analytes, amounts = (_headed(columns, pattern) for pattern in (_ANALYTE, _AMOUNT))
    if amounts is None or analytes is None or analytes.is_numeric():
        analytes = None
    units = {left.heading: right for left, right in pairwise(columns) if _are_units(left, right)}
    named = []
    for column in columns:
        if column is analytes or column in units.values():
            continue
        its_analytes, its_units = analytes if column is amounts else None, units.get(column.heading)
        named += _split(column, its_analytes, its_units) if its_analytes or its_units else [column]
    return named


def _headed(columns: list[Column], pattern: str) -> Column | None:
    found = (c for c in columns if re.fullmatch(pattern, words(name_and_unit(c.heading)[0])))
    return next(found, None)


def _are_units(amounts: Column, units: Column) -> bool:
    return (
        words(units.heading) in ("unit", "units")
        and any(re.fullmatch(UNIT, cell) for cell in units.cells)
        and meaning(amounts.heading) is None
        and amounts.is_numeric()
    )


def _split(amounts: Column, analytes: Column | None, units: Column | None) -> list[Column]:
    name, unit = name_and_unit(amounts.heading)
    rows_of: dict[str, set[int]] = {}
    for row, cell in enumerate(amounts.cells):
        if cell:
            rows_of.setdefault((analytes and analytes.cells[row]) or name, set()).add(row)
    refuse_over(len(rows_of), MOST_COLUMNS, "analytes")
    columns = []
    for analyte, rows in rows_of.items():
        given = sorted({unit or "", *(units.cells[row] for row in rows if units)} - {""})
        if len(given) > 1:
            raise InvalidInput(
                "invalid_references",
                f"{quoted(analyte)} is given in {listed(given)}. Convert its values to one unit.",
            )
        cells = [cell if row in rows else "" for row, cell in enumerate(amounts.cells)]
        heading = f"reference: {analyte} [{''.join(given)}]"
        columns.append(Column(heading, cells, amounts.line_numbers))
    return columns
