"""Filling the templates. Everything that they print is escaped."""

from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from app.console import wording
from app.console.cookies import form_token, session_of
from app.version import VERSION


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


def page(request: Request, template: str, status_code: int = 200, /, **context: Any) -> Response:
    caller = getattr(request.state, "caller", None)
    common = {
        "who": caller,
        "may": caller.may if caller else lambda _operation: False,
        "token": form_token(session_of(request)),
        "path": request.url.path,
        "asked": request.query_params,
        "here": partial(_here, request),
    }
    return HTMLResponse(render(template, **common | context), status_code)


def _here(request: Request, **changes: object) -> str:
    """This page, with some parameters changed, or left out if None."""
    kept = {name: value for name, value in {**request.query_params, **changes}.items() if value}
    return f"?{urlencode(kept)}"


@cache
def _environment() -> Environment:
    environment = Environment(
        # A report includes the stylesheet.
        loader=ChoiceLoader([PackageLoader("app.console", at) for at in ("templates", "static")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= wording.FILTERS
    environment.globals["version"] = VERSION
    return environment
