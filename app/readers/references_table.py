"""Reading a references table into rows of facts."""

from dataclasses import dataclass

from app.errors import InvalidInput
from app.readers.catalogue import refuse_what_is_not_read
from app.readers.faults import cut_off, listed
from app.readers.limits import refuse_over, refuse_too_many_samples
from app.readers.names import Directory
from app.readers.parts import Facts
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.cells import MOST_COLUMNS, Column
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import clean, is_unit, meaning
from app.readers.tables.ids import column_headed, column_meaning
from app.readers.tables.numerals import is_number
from app.readers.tables.separators import spread
from app.readers.tables.table import Table, extent
from app.readers.tables.wide import side_columns
from app.readers.workbooks import is_workbook, read_sheets

_HEADING_WITHIN = 30  # rows


@dataclass(frozen=True)
class Row:
    line: int
    id: str
    file: str
    facts: Facts

    @property
    def name(self) -> str:
        return self.file or self.id


def read_references(source: Source, samples: Directory) -> tuple[list[Row], Facts]:
    """The rows, and what the table says of the whole set."""
    block = _block(_table(source), samples)
    columns = side_columns(block, list(range(block.width)))
    files = column_meaning(columns, "file")
    ids = column_headed(columns, source.hints.id_column) if source.hints.id_column else None
    if (ids := ids or column_meaning(columns, "id")) is None and files is None:
        ids = _best_match(columns, samples)
    described = Descriptions(source, block.table.numerals, [{} for _ in block.rows])
    described.read([column for column in columns if column is not ids and column is not files])
    names, paths = (column.cells if column else [""] * len(block.rows) for column in (ids, files))
    rows = [
        Row(block.table.line_numbers[row], clean(name), clean(path), facts)
        for row, name, path, facts in zip(block.rows, names, paths, described.facts, strict=True)
    ]
    return rows, described.about


def _table(source: Source) -> Table:
    refuse_what_is_not_read(source.content)
    if not is_workbook(source.members):
        return source.table
    sheets = read_sheets(source.content, source.members, source.hints.decimal_mark)
    if not sheets:
        raise _invalid("The workbook is empty")
    name = next((name for name in sheets if name.lower().startswith("ref")), next(iter(sheets)))
    if len(sheets) > 1:
        source.notes.append(f"Of its sheets, '{clean(name)}' was read.")
    return sheets[name]


def _block(table: Table, samples: Directory) -> Block:
    refuse_too_many_samples(table.height)
    top = [table.cells(row, MOST_COLUMNS + 1) for row in range(min(table.height, _HEADING_WITHIN))]
    header = _header(top, samples)
    width, start = extent(top[header]), header + 1
    refuse_over(width, MOST_COLUMNS, "columns")
    heading_rows = [top[header]]
    below = top[start] if start < len(top) else []
    if any(map(is_unit, below)) and not any(is_number(c) or samples.find(c) for c in below):
        heading_rows.append(below)
        start += 1
    rows = range(start, table.height)
    if not rows:
        raise _invalid("It has no rows below its headings")
    _check_widths(table, rows, width)
    padded = [(cells + [""] * width)[:width] for cells in heading_rows]
    return Block(table, rows, width, 0, padded, None)


def _header(top: list[list[str]], samples: Directory) -> int:
    """Titles and export details may stand above the headings, and units below them."""
    has_sample = [any(map(samples.find, cells)) for cells in top]

    def likelihood(row: int) -> tuple[bool, bool, bool, int]:
        cells = top[row]
        names = {cell for cell in cells if cell and not is_unit(cell)}
        is_keyed = any(meaning(cell) in ("id", "file") for cell in cells)
        is_above = any(has_sample[row + 1 : row + 3])
        return is_keyed and is_above, is_keyed, not has_sample[row] and is_above, len(names)

    rows = [row for row, cells in enumerate(top) if not any(map(is_number, cells))]
    rows = [row for row in rows if not any(has_sample[:row]) or likelihood(row)[0]]
    if not rows:
        raise _invalid("It has no row of headings")
    return max(rows, key=likelihood)


def _check_widths(table: Table, rows: range, width: int) -> None:
    """People leave out the empty cells at the end of a row, so only a long row is a fault."""
    for row in rows:
        if (filled := extent(table.cells(row))) > width:
            raise InvalidInput(
                "ragged_table",
                f"Line {table.line_numbers[row]} has {filled} cells, and there are {width} "
                "headings. Give each column a heading, and quote cells that hold the separator.",
            )
    others = {len(table.cells(row)) for row in rows[:-1]}
    if table.open_ended and others and len(table.cells(rows[-1])) < min(others):
        raise cut_off("its last line has fewer cells than the others")


def _best_match(columns: list[Column], samples: Directory) -> Column:
    def matches(column: Column) -> int:
        return sum(bool(samples.find(cell)) for cell in set(spread(column.cells, 1000)))

    candidates = columns[:1] + [column for column in columns[1:] if not column.is_numeric()]
    if not candidates:
        raise _invalid(f"Its columns, {listed(c.heading for c in columns)}, name no samples")
    return max(candidates, key=matches)


def _invalid(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_references",
        f"{cause}. A references table has headings such as `id,Protein (%)`, and a row for each "
        "sample.",
    )
