"""Text and tables for a terminal. Nothing is read as markup, and no cell is ever cut short."""

import sys
from collections.abc import Collection, Iterable, Sequence

import typer

Cell = str | float | None
Row = tuple[Sequence[Cell], str | None]
"""With its colour."""


def printable(text: str) -> str:
    """Spells out what a terminal would act on, or could not show."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"  # a Windows service has no stdout
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(text: str = "", colour: str | None = None) -> None:
    typer.echo(_coloured(printable(text), colour))


def figure(value: Cell) -> str:
    if value is None:
        return "-"
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if 1e4 <= abs(value) < 1e9 else f"{value:.4g}"


def table(headings: Sequence[str], rows: Iterable[Row], numeric: Collection[str] = ()) -> None:
    """Not rich's: that fits the width by cutting digits off, and takes seconds for a large run."""
    from rich.cells import cell_len

    lines = [
        ([printable(figure(c)) for c in cells], hue) for cells, hue in [(headings, None), *rows]
    ]
    widths = [max(map(cell_len, column)) for column in zip(*(c for c, _ in lines), strict=True)]
    lines.insert(1, (["-" * width for width in widths], None))

    def padded(text: str, heading: str, width: int) -> str:
        gap = " " * (width - cell_len(text))
        return gap + text if heading in numeric else text + gap

    shown = (
        _coloured("  ".join(map(padded, cells, headings, widths)).rstrip(), colour)
        for cells, colour in lines
    )
    typer.echo("\n" + "\n".join(shown))


def _coloured(text: str, colour: str | None) -> str:
    return typer.style(text, fg=colour) if colour else text
