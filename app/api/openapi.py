"""The parts of the OpenAPI document that FastAPI cannot infer: what we parse, and errors."""

import json
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from app.api import examples
from app.api.bodies import BODIES, SpectraBody
from app.api.dependencies import KEY_HEADER, KEY_SHAPE
from app.api.problems import MEDIA_TYPE
from app.schemas.base import Schema
from app.schemas.resources import Problem
from app.schemas.uploads import ReadingHints
from app.services.access import roles_for

_REFERENCE = "#/components/schemas/{model}"
_MEANINGS = {
    400: "The body cannot be read.",
    401: "The key is missing or unknown.",
    403: "The key's role does not allow this.",
    404: "Nothing has that id or name.",
    409: "The resource's state does not allow this.",
    413: "The request is beyond a size limit.",
    422: "The request or its data cannot give an answer.",
    429: "Too many jobs are waiting.",
    503: "The database is unavailable.",
}

Responses = dict[int | str, dict[str, Any]]


def problems(*statuses: int) -> Responses:
    content = {"schema": {"$ref": _REFERENCE.format(model=Problem.__name__)}}
    return {
        status: {
            "description": _MEANINGS[status],
            "content": {
                MEDIA_TYPE: content | ({"example": examples.PROBLEM} if status == 422 else {})
            },
        }
        for status in statuses
    }


def submission(resource: type[Schema], *statuses: int) -> Responses:
    """The answers of a POST that starts a job."""
    location = {"Location": {"description": "The resource.", "schema": {"type": "string"}}}
    unfinished = "Not finished within `wait`, or ended through no fault of the data: see `status`."
    return {
        201: {"description": "Finished.", "model": resource, "headers": location},
        202: {"description": unfinished, "model": resource, "headers": location},
        **problems(404, 429, *statuses),
    }


def or_file(*media_types: str) -> Responses:
    """An answer that is, or may be, something else than JSON."""
    return {200: {"content": {each: {"schema": {"type": "string"}} for each in media_types}}}


class Documented(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            _describe_bodies(super().openapi())
            _describe_roles(super().openapi())
            _describe_idempotency(super().openapi())
            _show_answers(super().openapi())
        return super().openapi()


def _describe_bodies(document: dict[str, Any]) -> None:
    shapes = {name: body.shape for name, body in BODIES.items()} | {"": TypeAdapter(Problem)}
    schemas, shared = TypeAdapter.json_schemas(
        [(name, "validation", shape) for name, shape in shapes.items()], ref_template=_REFERENCE
    )
    document["components"]["schemas"] |= shared["$defs"]
    for operation in _operations(document):
        if body := BODIES.get(name := operation["operationId"]):
            content = {
                "application/json": {"schema": schemas[name, "validation"], "example": body.example}
            }
            if isinstance(body, SpectraBody):
                content["multipart/form-data"] = {"schema": _form(body.options)}
            operation["requestBody"] = {"required": body.required, "content": content}
        if "requestBody" in operation:
            operation["responses"] |= {str(s): answer for s, answer in problems(400, 413).items()}


def _form(options: type[Schema]) -> dict[str, Any]:
    file = {"type": "string", "contentMediaType": "application/octet-stream"}
    fields = {
        name: {"type": "string", "description": field.description or "As in the JSON body."}
        for name, field in (options.model_fields | ReadingHints.model_fields).items()
    }
    required = [name for name, field in options.model_fields.items() if field.is_required()]
    return {
        "type": "object",
        "required": ["files", *required],
        "properties": {
            "files": {
                "type": "array",
                "items": file,
                "description": "As the instrument wrote them.",
            },
            "references": file | {"description": "A CSV or xlsx table of known values."},
            **fields,
        },
    }


def _describe_roles(document: dict[str, Any]) -> None:
    for operation in _operations(document):
        if "security" in operation:
            operation["x-roles"] = roles = roles_for(operation["operationId"])
            operation["description"] += f"\n\nRoles: {', '.join(roles)}."


def _describe_idempotency(document: dict[str, Any]) -> None:
    header = {
        "name": KEY_HEADER,
        "in": "header",
        "description": "Sending the same content again under this key returns the first resource.",
        "schema": KEY_SHAPE.json_schema(),
    }
    for path in document["paths"].values():
        for method in path.keys() - {"get"}:
            path[method].setdefault("parameters", []).append(header)


def _operations(document: dict[str, Any]) -> list[dict[str, Any]]:
    return [operation for path in document["paths"].values() for operation in path.values()]


def _show_answers(document: dict[str, Any]) -> None:
    """The answers to the example requests, by the name of their schema."""
    answers = json.loads(files("app.api").joinpath("example_answers.json").read_bytes())
    for name, answer in answers.items():
        document["components"]["schemas"][name]["examples"] = [answer]
