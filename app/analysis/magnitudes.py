"""Refusing numbers so far from 1 that their squares and products would be lost."""

from app.errors import InvalidInput
from app.schemas.base import LARGEST_NUMBER

SMALLEST = 1 / LARGEST_NUMBER
_LARGEST = 1000 * LARGEST_NUMBER  # corrections may enlarge what was sent


def check_magnitude(what: str, size: float) -> None:
    if size and not SMALLEST <= size <= _LARGEST:
        raise InvalidInput(
            "extreme_scale",
            f"{what} reach {size:g}, and must reach between {SMALLEST:g} and {LARGEST_NUMBER:g}. "
            "Send them in another unit.",
        )
