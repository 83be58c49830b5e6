"""Every error as application/problem+json."""

import logging
from collections.abc import Mapping
from http import HTTPStatus

import sqlalchemy as sa
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app import errors
from app.api.parsing import refusal
from app.schemas.resources import Problem

MEDIA_TYPE = "application/problem+json"

_STATUS: dict[type[errors.AssaydError], int] = {
    errors.MalformedInput: 400,
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.InvalidInput: 422,
    errors.Busy: 429,
    errors.Unavailable: 503,
}
_LATER = {"Retry-After": "5"}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: _LATER, 503: _LATER}

_log = logging.getLogger(__name__)


def status_of(error: errors.AssaydError) -> int:
    return next(status for kind, status in _STATUS.items() if isinstance(error, kind))


def problem(
    status: int,
    code: str,
    detail: str,
    *,
    job_id: str | None = None,
    headers: Mapping[str, str] | None = None,
) -> Response:
    title = HTTPStatus(status).phrase
    body = Problem(title=title, status=status, code=code, detail=detail, job_id=job_id)
    return Response(body.model_dump_json(exclude_none=True), status, headers, MEDIA_TYPE)


def answer_errors_as_problems(app: FastAPI) -> None:
    @app.exception_handler(errors.AssaydError)
    async def refused(_request: Request, error: errors.AssaydError) -> Response:
        status = status_of(error)
        return problem(status, error.code, error.detail, headers=_HEADERS.get(status))

    @app.exception_handler(RequestValidationError)
    async def bad_parameter(request: Request, error: RequestValidationError) -> Response:
        return await refused(request, refusal(error.errors()))

    @app.exception_handler(HTTPException)
    async def no_such_route(request: Request, error: HTTPException) -> Response:
        detail = f"{error.detail}: {request.method} {request.url.path}. /docs lists the routes."
        code = HTTPStatus(error.status_code).name.lower()
        return problem(error.status_code, code, detail, headers=error.headers)

    @app.exception_handler(ClientDisconnect)
    async def cut_off(_request: Request, _error: ClientDisconnect) -> Response:
        return problem(400, "incomplete_body", "The connection closed before the body ended.")

    @app.exception_handler(sa.exc.OperationalError)
    @app.exception_handler(sa.exc.TimeoutError)
    async def database_unavailable(_request: Request, error: Exception) -> Response:
        _log.warning("The database is unavailable: %s", error)
        detail = "The database is unavailable. Try again, with the same Idempotency-Key if any."
        return problem(503, "database_unavailable", detail, headers=_LATER)

    @app.exception_handler(Exception)
    async def unexpected(_request: Request, _error: Exception) -> Response:
        return problem(500, "internal_error", "The service met a fault. Its log has more.")
