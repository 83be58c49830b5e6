"""Routes that answer with pages, also when something goes wrong."""

from collections.abc import Callable, Coroutine
from typing import Any
from urllib.parse import urlencode

import sqlalchemy as sa
from fastapi import APIRouter, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from app.api.parsing import refusal
from app.api.problems import status_of
from app.console.rendering import page
from app.console.visits import go_to
from app.errors import AssaydError, Unauthenticated, Unavailable

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_SIGNED_OUT = Unauthenticated(
    "signed_out", "Your session has ended, so nothing was done. Sign in again, and repeat it."
)
_NO_DATABASE = Unavailable("database_unavailable", "The database is unavailable. Try again soon.")


def page_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=prefix, route_class=_PageRoute, include_in_schema=False)


def problem_page(request: Request, error: AssaydError) -> Response:
    status = status_of(error)
    return page(request, "problem.html", status, error=error, status=status)


class _PageRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def answer(request: Request) -> Response:
            try:
                response = await handle(request)
            except Unauthenticated:
                response = _ask_to_sign_in(request)
            except AssaydError as error:
                response = problem_page(request, error)
            except RequestValidationError as error:
                response = problem_page(request, refusal(error.errors()))
            except (sa.exc.OperationalError, sa.exc.TimeoutError):
                response = problem_page(request, _NO_DATABASE)
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return answer


def _ask_to_sign_in(request: Request) -> Response:
    if request.method != "GET":
        return problem_page(request, _SIGNED_OUT)
    wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
    return go_to("/sign-in" if wanted == "/" else f"/sign-in?{urlencode({'next': wanted})}")
