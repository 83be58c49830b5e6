"""Working on a large table without making a second one."""

from app.solvers.types import Array

COPIED_CELLS = 2**22
"""A table up to this size may be copied freely."""
_BLOCK_CELLS = 2**20


def row_blocks(rows: int, channels: int) -> list[slice]:
    step = _BLOCK_CELLS // channels + 1
    return [slice(start, start + step) for start in range(0, rows, step)]


def copied_rows(table: Array) -> int:
    """How many of its rows may be copied freely; never too few to learn its main shapes from."""
    return max(COPIED_CELLS // table.shape[1], 1000)
