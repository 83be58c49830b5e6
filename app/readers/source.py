"""One file as a reader sees it."""

from dataclasses import dataclass, field
from functools import cached_property

from app.readers.archives import is_zip, unpack
from app.readers.limits import Allowance
from app.readers.tables.table import Table, split_text
from app.schemas.uploads import ReadingHints

# In a fixed order, since detectors are made for prose: among numbers they take µ for katakana.
_ENCODINGS = ["utf-8", "cp1252", "cp932"]


@dataclass
class Source:
    name: str
    content: bytes
    hints: ReadingHints
    allowance: Allowance
    notes: list[str] = field(default_factory=list)
    sheet: Table | None = None
    """Stands for the content, where that is a workbook."""

    @cached_property
    def members(self) -> dict[str, bytes]:
        """Of a zip, a workbook or an .npz."""
        return unpack(self.content, self.allowance) if is_zip(self.content) else {}

    @cached_property
    def text(self) -> str:
        from bs4.dammit import UnicodeDammit

        given = [self.hints.encoding] if self.hints.encoding else []
        decoded = UnicodeDammit(self.content, given, user_encodings=_ENCODINGS)
        if (encoding := decoded.original_encoding or "utf") not in given and "utf" not in encoding:
            self.notes.append(f"Its text was read as {encoding}; `encoding` names another.")
        return decoded.unicode_markup or ""

    @cached_property
    def table(self) -> Table:
        return self.sheet or split_text(self.text, self.hints.decimal_mark)
