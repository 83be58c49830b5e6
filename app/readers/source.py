"""One file as a reader sees it."""

from dataclasses import dataclass, field
from functools import cached_property

from app.readers.archives import is_zip, unpack
from app.readers.faults import unknown_format
from app.readers.limits import Allowance
from app.readers.tables.table import Table, split_text
from app.schemas.uploads import ReadingHints

_UNICODE = ["ascii", "utf_8", "utf_16", "utf_32"]
_CODE_PAGES = ["cp1252", "cp932"]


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
        from charset_normalizer import from_bytes

        encodings = [self.hints.encoding] if self.hints.encoding else _UNICODE + _CODE_PAGES
        matches = from_bytes(self.content, cp_isolation=encodings, threshold=10)
        # Its ranking is made for prose: among numbers, a lone é or µ would pass for katakana.
        match = min(
            matches,
            key=lambda m: (
                m.encoding in _CODE_PAGES,
                m.encoding == "cp932" and not m.multi_byte_usage,
            ),
            default=None,
        )
        if match is None:
            raise unknown_format(
                f"it starts with {self.content[:8]!r}, and is no known binary format, nor text in "
                "an expected encoding (the form field `encoding` names another)"
            )
        if match.encoding in _CODE_PAGES and not self.hints.encoding:
            self.notes.append(f"Its text was read as {match.encoding}; `encoding` names another.")
        return str(match)

    @cached_property
    def table(self) -> Table:
        return self.sheet or split_text(self.text, self.hints.decimal_mark)
