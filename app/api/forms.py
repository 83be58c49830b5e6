"""From a form with instrument files to spectra, and the options of the request."""

from contextlib import suppress
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import from_json

from app.api.parsing import validate
from app.api.payloads import Form
from app.errors import InvalidInput
from app.schemas.uploads import ReadingHints
from app.services import datasets

Options = TypeVar("Options")

_HINTS = TypeAdapter(ReadingHints)
_ALWAYS_TEXT = "name", "reason"


def read_form(form: Form, shape: TypeAdapter[Options]) -> tuple[Options, datasets.NewDataset]:
    files, references = form.files.get("files"), form.files.get("references", [])
    if not files or len(references) > 1 or form.files.keys() - {"files", "references"}:
        raise InvalidInput(
            "invalid_request",
            "Send the spectra as one or more files in the field `files`, and at most one table in "
            "`references`. With curl, that is -F files=@sample.csv",
        )
    hints = {name: text for name, text in form.fields.items() if name in ReadingHints.model_fields}
    asked = {name: _value(name, text) for name, text in form.fields.items() if name not in hints}
    options = validate(asked, shape)
    return options, datasets.from_files(
        files, next(iter(references), None), validate(hints, _HINTS)
    )


def _value(name: str, text: str) -> Any:
    """An option is written as in JSON, but a word needs no quotes and a method only its name."""
    if name in _ALWAYS_TEXT:
        return text
    with suppress(ValueError):
        return from_json(text)
    if text.lstrip().startswith(("{", "[")):
        raise InvalidInput("invalid_request", f"The field {name!r:.50} is not valid JSON.")
    if name == "preprocessing":
        return [{"name": step.strip()} for step in text.split(",")]
    return {"name": text} if name == "method" else text
