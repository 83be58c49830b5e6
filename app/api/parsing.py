"""From a JSON body to a request, or to an error that says where the fault is."""

import codecs
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from app.errors import InvalidInput, MalformedInput, TooLarge
from app.schemas.spectra import MOST_CELLS

Parsed = TypeVar("Parsed")

_MOST_FAULTS_SHOWN = 5
_LONGEST_NAME_SHOWN = 200
_MOST_MARKS = {
    b"{": (1_000_000, "objects"),
    b"[": (5_000_000, "lists"),
    b'"': (20_000_000, "quotation marks"),
    b",": (MOST_CELLS, "values"),
}
_MESSAGES = {
    "extra_forbidden": "Unknown; check its spelling, or leave it out",
    "finite_number": "Input should be a finite number; send null where a value is missing",
    "string_pattern_mismatch": "Holds a character that is not allowed here",
    "union_tag_not_found": "The field {discriminator} is required",
    "union_tag_invalid": "{discriminator} must be one of {expected_tags}, not {tag!r:.50}",
    "model_type": "Input should be an object",
    "model_attributes_type": "Input should be an object",
}


def parse(body: bytes, shape: TypeAdapter[Parsed]) -> Parsed:
    _check_bulk(body)
    try:
        # NaN and Infinity get through here, so that validation can name their sample and field.
        document = from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=True)
    except ValueError as error:
        raise MalformedInput(
            "malformed_json", f"The body must be JSON in UTF-8, and is not: {error}."
        ) from None
    return validate(document, shape)


def validate(document: Any, shape: TypeAdapter[Parsed]) -> Parsed:
    try:
        return shape.validate_python(document)
    except ValidationError as error:
        raise refusal(error.errors(include_url=False), document) from None


def header_value(name: str, value: str, shape: TypeAdapter[Parsed]) -> Parsed:
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise refusal([fault | {"loc": ("header", name)} for fault in error.errors()]) from None


def _check_bulk(body: bytes) -> None:
    """By counting marks, since to parse such a body would itself take gigabytes."""
    for mark, (most, what) in _MOST_MARKS.items():
        if len(body) > 2 * most and _count(mark, body) > most:
            raise TooLarge(
                "too_many_values", f"The body holds over {most} {what}. Send the samples in parts."
            )


def _count(mark: bytes, body: bytes) -> int:
    """Several times as fast as `bytes.count`."""
    blocks = np.array_split(np.frombuffer(body, np.uint8), len(body) // 2**19 + 1)
    return sum(int(np.count_nonzero(block == ord(mark))) for block in blocks)


def refusal(faults: Sequence[Mapping[str, Any]], document: Any = None) -> InvalidInput:
    """Without a document, the faults are in the request's path, query or headers."""
    sentences = [_sentence(fault, document) for fault in faults[:_MOST_FAULTS_SHOWN]]
    if len(faults) > len(sentences):
        sentences.append(f"There are {len(faults) - len(sentences)} more faults.")
    return InvalidInput("invalid_request", " ".join(dict.fromkeys(sentences)))


def _sentence(fault: Mapping[str, Any], document: Any) -> str:
    message = fault["msg"].removeprefix("Value error, ")
    if template := _MESSAGES.get(fault["type"]):
        message = template.format_map(fault.get("ctx", {}))
    shown = not isinstance(fault["input"], dict | list) and fault["type"] != "extra_forbidden"
    received = f" (received {reprlib.repr(fault['input'])})" if shown else ""
    return f"{_place(fault, document)}: {message}{received}."


def _place(fault: Mapping[str, Any], node: Any) -> str:
    """Walks the document, which leaves out the names that pydantic gives to a union's members."""
    steps = fault["loc"]
    if node is None and steps:
        return f"The {steps[0]} parameter `{str(steps[1])[:_LONGEST_NAME_SHOWN]}`"
    sample, path = None, ""
    for count, step in enumerate(steps, start=1):
        if isinstance(node, list) and isinstance(step, int) and step < len(node):
            node, in_samples = node[step], path in (".samples", ".spectra.samples")
            path += f"[{step}]"
            if in_samples and isinstance(node, dict) and isinstance(node.get("id"), str):
                sample = node["id"][:_LONGEST_NAME_SHOWN]
        elif isinstance(node, dict) and step in node:
            node, path = node[step], f"{path}.{step[:_LONGEST_NAME_SHOWN]}"
        elif fault["type"] == "missing" and count == len(steps):
            path += f".{step}"
    field = f"`{path.removeprefix('.')}`" if path else "The body"
    return field if sample is None else f"Sample {sample!r}, {field}"
