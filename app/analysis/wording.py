"""Pieces that the messages of every method share."""

from collections.abc import Iterable, Mapping

from app.schemas.base import Reason


def quoted(names: Iterable[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)


def that_apply(messages: Mapping[str, object]) -> list[Reason]:
    """From `condition and message` for each code."""
    return [Reason(code=code, message=message) for code, message in messages.items() if message]
