"""The sheets of an xlsx workbook, as tables of what their cells show."""

import io
import re
import zipfile
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from app.errors import InvalidInput
from app.readers.faults import damaged
from app.readers.source import Source
from app.readers.tables.headings import meaning
from app.readers.tables.numerals import Numerals
from app.readers.tables.separators import HIDDEN
from app.readers.tables.table import Table
from app.readers.workbooks.expansion import refuse_expansion
from app.readers.workbooks.percentages import with_percentages_as_text

Place = tuple[int, int]

# A formula that gives empty text has the type `str`.
_NOT_COMPUTED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*+><f>[^<>]++</f>(?:<v ?/>|<v></v>)?</c>')


def is_workbook(source: Source) -> bool:
    return "xl/workbook.xml" in source.members


def is_named_references(sheet: str) -> bool:
    return sheet.lower().startswith("ref")


def read_sheets(source: Source) -> dict[str, Table]:
    """Those that are visible and not empty, by name."""
    refuse_expansion(source.members)
    if any(b"<f>" in xml and _NOT_COMPUTED.search(xml) for xml in source.members.values()):
        raise InvalidInput(
            "not_a_number",
            "It holds formulas without their values, as scripts write them. Open it in a "
            "spreadsheet program, and save it.",
        )
    # Numeric cells become text with a point, so only a comma can be in doubt.
    marks = {",": Numerals(".,"), ".": Numerals.stated(".")}
    numerals = marks.get(source.hints.decimal_mark or "", Numerals())
    try:
        workbook = CalamineWorkbook.from_filelike(_as_shown(source))
        tables = {}
        for each in workbook.sheets_metadata:
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(each.name, load_merged_cells=True)
                rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                _fill_merged(rows, sheet.merged_cell_ranges)
                lines = ("\t".join(map(_text, row)) for row in rows)
                tables[each.name] = Table.of(list(enumerate(lines, start=1)), "\t", numerals)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic in the library is no Exception
        raise damaged("it is not a valid workbook") from None
    return {name: table for name, table in tables.items() if table.lines}


def _as_shown(source: Source) -> io.BytesIO:
    if not (changed := with_percentages_as_text(source.members)):
        return io.BytesIO(source.content)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, content in (source.members | changed).items():
            archive.writestr(path, content)
    packed.seek(0)
    return packed


def _fill_merged(rows: list[list[Any]], ranges: list[tuple[Place, Place]]) -> None:
    """Replicates may share one cell for their id or dilution. A title or heading stays single."""
    room = sum(map(len, rows))
    for (top, left), (bottom, right) in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value, covered = rows[top][left], rows[top : bottom + 1]
        width = len(rows[top][left : right + 1])
        if (room := room - len(covered) * width) < 0:
            raise ValueError("merged cells overlap")
        if not isinstance(value, str) or (width == 1 and not meaning(value)):
            for row in covered:
                row[left : left + width] = [value] * width


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    text = cell.value if isinstance(cell, CellError) else str(cell)
    return text.replace("\t", HIDDEN).replace("\n", " ")
