"""Options and arrays as JSON, and as the fields of a form."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any

import orjson

from app.errors import InvalidInput

_TEXT_OPTIONS = "name", "reason"


def as_json(value: Any) -> bytes:
    """NaN becomes null."""
    try:
        return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS)
    except orjson.JSONEncodeError as error:
        raise InvalidInput("invalid_request", f"It cannot be sent as JSON: {error}.") from None


def as_form(options: Mapping[str, Any], hints: Mapping[str, Any]) -> dict[str, str]:
    if twice := options.keys() & hints.keys():
        raise InvalidInput("invalid_request", f"`{min(twice)}` is given twice. Give it once.")
    return {name: _hint(value) for name, value in hints.items() if value is not None} | {
        name: value if name in _TEXT_OPTIONS else as_json(value).decode()
        for name, value in options.items()
    }


def _hint(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, str) or not isinstance(value, Iterable):
        return str(value)
    if all(isinstance(each, str) for each in value):
        # With a semicolon in it, a list of names is not split at commas.
        return "".join(f"{name};" for name in value) or "none"
    return ",".join(map(str, value))


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if isinstance(value, datetime):  # orjson takes no subclass, such as that of pandas
        return value.isoformat()
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError
