"""Finding the headings and rows of a references table, by the samples that they name."""

from itertools import takewhile

from app.errors import InvalidInput
from app.readers.faults import cut_off
from app.readers.limits import refuse_over, refuse_too_many_samples
from app.readers.names import Directory
from app.readers.tables.block import Block
from app.readers.tables.cells import MOST_COLUMNS, is_role
from app.readers.tables.headings import clean, count_statistics, is_unit, is_units_row, meaning
from app.readers.tables.numerals import is_number
from app.readers.tables.table import Table, extent

_HEADING_WITHIN = 30  # rows


def lists_samples(table: Table, samples: Directory) -> bool:
    """Whether a sheet beside the spectra is their references table."""
    top = _top(table)
    keyed = (i for i, cells in enumerate(top) if any(meaning(c) in ("id", "file") for c in cells))
    below = top[next(keyed, len(top)) + 1 :]
    return any(sum(map(bool, cells)) > 1 and any(map(samples.find, cells[:2])) for cells in below)


def _top(table: Table) -> list[list[str]]:
    return [table.cells(row, MOST_COLUMNS + 1) for row in range(min(table.height, _HEADING_WITHIN))]


def _upright(table: Table, samples: Directory, notes: list[str]) -> Table:
    """With a row for each sample, also where it came with a column for each."""
    top = _top(table)
    header = next((row for row, cells in enumerate(top) if any(map(samples.find, cells))), None)
    if header is None or not 1 < table.height - header <= MOST_COLUMNS:
        return table
    margin = min(next((i for i, cell in enumerate(cells) if cell), 0) for cells in top[header:])
    names, *below = (
        {c for c in row if not is_number(c) and samples.find(c)} for row in top[header:]
    )
    is_across = len(names) > 1 or meaning(top[header][margin]) in ("id", "file")
    (labels,) = table.columns(range(header, table.height), [margin])
    if not is_across or any(below) or any(is_number(c) or samples.find(c) for c in labels):
        return table
    notes.append("It has a column for each sample, and was turned round.")
    return table.between(header).turned()


def find_rows(table: Table, samples: Directory, notes: list[str]) -> Block:
    refuse_too_many_samples(table.height)
    table = _upright(table, samples, notes)
    top = _top(table)
    header = _header(top, samples)
    width, start = extent(top[header]), header + 1
    refuse_over(width, MOST_COLUMNS, "columns")
    heading_rows = [top[header]]
    below = top[start] if start < len(top) else []
    if is_units_row(below) and not any(is_number(c) or samples.find(c) for c in below):
        heading_rows.append(below)
        start += 1
    end = _start_of_footer(table, start, samples)
    if end < table.height:
        notes.append(f"From line {table.line_numbers[end]} on it holds no samples.")
    table = table.picked([r for r in range(start, end) if table.lines[r] != table.lines[header]])
    if not (rows := range(table.height)):
        raise invalid_table("It has no rows below its headings")
    _check_widths(table, rows, width)
    padded = [(cells + [""] * width)[:width] for cells in heading_rows]
    return Block(table, rows, width, 0, padded, None)


def _header(top: list[list[str]], samples: Directory) -> int:
    """Titles and export details may stand above the headings, and units below them."""
    has_sample = [any(samples.find(clean(cell)) for cell in cells) for cells in top]

    def likelihood(row: int) -> tuple[bool, bool, bool, int]:
        cells = top[row]
        names = {cell for cell in cells if cell and not is_unit(cell)}
        is_keyed = any(meaning(cell) in ("id", "file") for cell in cells)
        is_above = any(has_sample[row + 1 : row + 3])
        return is_keyed and is_above, is_keyed, not has_sample[row] and is_above, len(names)

    rows = [row for row, cells in enumerate(top) if not any(map(is_number, cells))]
    rows = [row for row in rows if not any(has_sample[:row]) or likelihood(row)[0]]
    if not rows:
        raise invalid_table("It has no row of headings")
    return max(rows, key=likelihood)


def _start_of_footer(table: Table, start: int, samples: Directory) -> int:
    """Remarks below a gap, and statistics. A row with a mistyped name must stay, to be reported."""
    end = table.height
    for row in range(table.height - 1, start, -1):
        cells = table.cells(row)
        if any(is_number(cell) or is_role(cell) or samples.find(cell) for cell in cells):
            break
        if table.line_numbers[row] > table.line_numbers[row - 1] + 1:
            end = row
    labels = (next(filter(None, table.cells(row)), "") for row in range(end - 1, start, -1))
    return end - count_statistics(takewhile(lambda label: not samples.find(label), labels))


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


def invalid_table(cause: str) -> InvalidInput:
    return InvalidInput(
        "invalid_references",
        f"{cause}. A references table has headings such as `id,Protein (%)`, and a row for each "
        "sample.",
    )
