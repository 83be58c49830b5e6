"""The refusals that many formats share, and how names are put into messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from app.errors import AssaydError, InvalidInput

_MOST_NAMES_SHOWN = 10
_LONGEST_QUOTE = 80


def cut_off(cause: str) -> InvalidInput:
    return InvalidInput(
        "cut_off_file", f"The file is cut off: {cause}. Copy or export it again, in full."
    )


def damaged(cause: str) -> InvalidInput:
    return InvalidInput("damaged_file", f"The file is inconsistent: {cause}. Export it again.")


def unknown_format(seen: str) -> InvalidInput:
    return InvalidInput(
        "unknown_format",
        f"No spectra were recognised: {seen}. Export them as CSV, with their wavelengths in the "
        "first row or the first column.",
    )


def hint_conflict(field: str, given: object, found: str) -> InvalidInput:
    return InvalidInput(
        "hint_conflict",
        f"The form field `{field}` is {given}, but {found}. Correct the field or leave it out.",
    )


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…")


def listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    shown = ", ".join(map(quoted, distinct[:_MOST_NAMES_SHOWN])) or "none"
    more = len(distinct) - _MOST_NAMES_SHOWN
    return f"{shown} and {more} more" if more > 0 else shown


@contextmanager
def located(place: str) -> Iterator[None]:
    """Puts the file, sheet or line in front of a refusal."""
    try:
        yield
    except AssaydError as error:
        raise type(error)(error.code, f"{place}: {error.detail}") from None
