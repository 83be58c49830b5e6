"""Reading a references table into rows of facts."""

from dataclasses import dataclass

from app.readers.catalogue import refuse_what_is_not_read
from app.readers.faults import listed
from app.readers.names import Directory
from app.readers.parts import Facts
from app.readers.references_layout import find_rows, invalid_table
from app.readers.source import Source
from app.readers.tables.cells import Column
from app.readers.tables.facts import Descriptions
from app.readers.tables.headings import clean
from app.readers.tables.ids import column_headed, column_meaning
from app.readers.tables.separators import spread
from app.readers.tables.table import Table
from app.readers.tables.wide import side_columns
from app.readers.workbooks.sheets import is_named_references, is_workbook, read_sheets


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
    block = find_rows(_table(source), samples, source.notes)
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
    if not is_workbook(source):
        return source.table
    sheets = read_sheets(source)
    if not sheets:
        raise invalid_table("The workbook is empty")
    name = next((name for name in sheets if is_named_references(name)), next(iter(sheets)))
    if len(sheets) > 1:
        source.notes.append(f"Of its sheets, '{clean(name)}' was read.")
    return sheets[name]


def _best_match(columns: list[Column], samples: Directory) -> Column:
    def matches(column: Column) -> int:
        return sum(bool(samples.find(cell)) for cell in set(spread(column.cells, 1000)))

    candidates = columns[:1] + [column for column in columns[1:] if not column.is_numeric()]
    if not candidates:
        raise invalid_table(f"Its columns, {listed(c.heading for c in columns)}, name no samples")
    return max(candidates, key=matches)
