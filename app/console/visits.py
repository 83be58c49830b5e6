"""A signed-in request for a page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import sqlalchemy as sa
from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool

from app.api.answers import read_with
from app.api.dependencies import backend_of
from app.api.parsing import validate
from app.api.payloads import Form
from app.console.cookies import receive_form, session_of
from app.console.rendering import page
from app.console.wording import address
from app.schemas.base import Schema
from app.services import sessions
from app.services.access import Caller
from app.services.backend import Backend
from app.services.idempotency import Call

Argument = TypeVar("Argument")
Found = TypeVar("Found")
Parsed = TypeVar("Parsed", bound=Schema)

MOST_BYTES_WITHOUT_FILES = 2**18

_shape = cache(TypeAdapter)


@dataclass(frozen=True)
class Visit:
    request: Request
    backend: Backend
    caller: Caller
    form: Form
    """Empty for a GET."""

    @property
    def call(self) -> Call:
        return Call(self.backend, self.caller)

    def read(self, read: Callable[[sa.Connection, Argument], Found], argument: Argument) -> Found:
        return read_with(self.backend, read, argument)

    def query(self, schema: type[Parsed]) -> Parsed:
        """A search form sends the fields that were left empty too."""
        return checked(schema, {k: v for k, v in self.request.query_params.items() if v})

    def fields(self, schema: type[Parsed]) -> Parsed:
        return checked(schema, self.form.fields)

    def page(self, template: str, **context: Any) -> Response:
        return page(self.request, template, **context)


def needs(*operations: str, files: bool = False) -> Any:
    """The dependency of a page that does what the API routes of these names do."""

    async def visit(request: Request) -> Visit:
        backend, form = backend_of(request), Form({}, {})
        caller = await run_in_threadpool(sessions.signed_in, backend, session_of(request))
        request.state.caller = caller
        for operation in operations:
            caller.require(operation)
        if request.method == "POST":
            most = backend.settings.max_body_bytes if files else MOST_BYTES_WITHOUT_FILES
            form = await receive_form(request, most)
        return Visit(request, backend, caller, form)

    return Depends(visit)


def checked(schema: type[Parsed], document: Mapping[str, Any]) -> Parsed:
    return validate(dict(document), _shape(schema))


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def show(resource_id: str) -> Response:
    return go_to(address(resource_id))
