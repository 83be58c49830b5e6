"""The parts of the OpenAPI document that FastAPI cannot infer: bodies that we parse, and errors."""

import json
from importlib.resources import files
from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from app.api import examples
from app.api.bodies import BODIES
from app.api.problems import MEDIA_TYPE
from app.schemas.base import Schema
from app.schemas.resources import Problem

_REFERENCE = "#/components/schemas/{model}"
_MEANINGS = {
    400: "The body is not JSON.",
    401: "The key is missing or unknown.",
    404: "Nothing has that id or name.",
    409: "The resource's state does not allow this.",
    413: "The request is beyond a size limit.",
    422: "The request or its data cannot give an answer.",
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
        **problems(400, 404, 413, *statuses),
    }


class Documented(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            _describe_bodies(super().openapi())
            _show_answers(super().openapi())
        return super().openapi()


def _describe_bodies(document: dict[str, Any]) -> None:
    shapes = {name: body.shape for name, body in BODIES.items()} | {"": TypeAdapter(Problem)}
    schemas, shared = TypeAdapter.json_schemas(
        [(name, "validation", shape) for name, shape in shapes.items()], ref_template=_REFERENCE
    )
    document["components"]["schemas"] |= shared["$defs"]
    for path in document["paths"].values():
        for operation in path.values():
            if body := BODIES.get(name := operation["operationId"]):
                content = {"schema": schemas[name, "validation"], "example": body.example}
                operation["requestBody"] = {
                    "required": True,
                    "content": {"application/json": content},
                }


def _show_answers(document: dict[str, Any]) -> None:
    """The answers to the example requests, by the name of their schema."""
    answers = json.loads(files("app.api").joinpath("example_answers.json").read_bytes())
    for name, answer in answers.items():
        document["components"]["schemas"][name]["examples"] = [answer]
