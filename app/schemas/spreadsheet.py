"""Text in files that people open in a spreadsheet."""

_OPENERS = ("=", "+", "-", "@", "\t", "\r", "'")


def as_text_cell(text: str) -> str:
    """Marks text that a spreadsheet would run as a formula. Not for numbers: -1 would be marked."""
    return f"'{text}" if text.startswith(_OPENERS) or text.lstrip().startswith(_OPENERS) else text


def from_text_cell(cell: str) -> str:
    """Undoes `as_text_cell`."""
    return cell[1:] if as_text_cell(cell[1:]) == cell else cell
