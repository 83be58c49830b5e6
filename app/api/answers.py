"""Running a use case off the event loop, waiting for its job, and answering."""

import asyncio
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar
from urllib.parse import quote

import sqlalchemy as sa
from fastapi import Response

from app.api.problems import problem
from app.schemas.base import Schema
from app.schemas.resources import Computed, JobState
from app.schemas.tasks import UNFINISHED
from app.services.backend import Backend

Argument = TypeVar("Argument")
Found = TypeVar("Found")
Reader = Callable[[sa.Connection, str], JobState]

# Handing work to Starlette's threads takes twice as long.
_THREADS = ThreadPoolExecutor(32)


def json_response(body: Schema, status: int = 200, location: str | None = None) -> Response:
    headers = {"Location": location} if location else None
    return Response(body.as_json(), status, headers, "application/json")


def download(name: str, content: bytes | Iterable[str], media_type: str) -> Response:
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}",
        "X-Content-Type-Options": "nosniff",
    }
    body = content if isinstance(content, bytes) else "".join(content)
    return Response(body, headers=headers, media_type=media_type)


def answer(
    backend: Backend, read: Callable[[sa.Connection, Argument], Schema], argument: Argument
) -> Response:
    return json_response(read_with(backend, read, argument))


async def answer_when_finished(backend: Backend, read: Reader, ref: str, wait: float) -> Response:
    return await _settle(backend, lambda: read_with(backend, read, ref), read, wait, json_response)


async def answer_submission(
    backend: Backend, submit: Callable[[], Computed], read: Reader, wait: float, collection: str
) -> Response:
    def respond(resource: Computed) -> Response:
        location = f"/v1/{collection}/{resource.id}"
        if (error := resource.error) and error.cause == "data":
            headers = {"Location": location}
            return problem(422, error.code, error.detail, job_id=resource.job_id, headers=headers)
        return json_response(resource, 201 if resource.status == "succeeded" else 202, location)

    return await _settle(backend, submit, read, wait, respond)


async def _settle(
    backend: Backend,
    first: Callable[[], JobState],
    read: Reader,
    wait: float,
    respond: Callable[[Any], Response],
) -> Response:
    def at_once() -> Response | JobState:
        resource = first()
        return resource if wait and resource.status in UNFINISHED else respond(resource)

    found = await _in_thread(at_once)
    if isinstance(found, Response):
        return found
    await backend.waiters.wait(found.job_id if isinstance(found, Computed) else found.id, wait)
    return await _in_thread(lambda: respond(read_with(backend, read, found.id)))


async def _in_thread(work: Callable[[], Found]) -> Found:
    return await asyncio.get_running_loop().run_in_executor(_THREADS, copy_context().run, work)


def read_with(
    backend: Backend, read: Callable[[sa.Connection, Argument], Found], argument: Argument
) -> Found:
    with backend.engine.connect() as connection:
        return read(connection, argument)
