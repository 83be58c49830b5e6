"""Which column names the samples."""

from app.readers.faults import hint_conflict, listed
from app.readers.source import Source
from app.readers.tables.cells import SET_COLUMNS, Column
from app.readers.tables.headings import meaning, words


def column_headed(columns: list[Column], heading: str) -> Column | None:
    return next((column for column in columns if words(column.heading) == words(heading)), None)


def column_meaning(columns: list[Column], wanted: str) -> Column | None:
    """Of several, the one that tells most rows apart."""
    found = [column for column in columns if meaning(column.heading) == wanted]
    return max(found, key=lambda column: len(set(column.cells) - {""}), default=None)


def id_column(source: Source, columns: list[Column], *, unique: bool = True) -> Column | None:
    if asked := source.hints.id_column:
        if (column := column_headed(columns, asked)) is None and asked != "none":
            found = f"the columns are {listed(column.heading for column in columns)}"
            raise hint_conflict("id_column", f"'{asked}'", found)
        return column
    if column := column_meaning(columns, "id") or column_meaning(columns, "file"):
        return column
    distinct = [
        column
        for column in columns
        if all(column.cells)
        and (len(set(column.cells)) == len(column.cells) or not unique)
        and column.heading not in SET_COLUMNS
    ]
    texts = [c for c in distinct if not c.is_numeric() and meaning(c.heading) in (None, "axis")]
    unnamed = [column for column in distinct if not column.heading]
    codes = [
        c for c in distinct if words(c.heading).endswith((" id", "no", "nr", "number", "code"))
    ]
    codes = [column for column in codes if meaning(column.heading)]
    if column := next(iter(texts + codes + unnamed), None):
        name = f"'{column.heading}'" if column.heading else "without a heading"
        source.notes.append(f"The column {name} names the samples; `id_column` chooses another.")
    return column
