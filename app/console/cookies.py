"""The session cookie, and the token that ties a form to it."""

import hmac
import secrets

from fastapi import Request, Response

from app.api.payloads import Form, receive
from app.errors import Forbidden
from app.services.sessions import LIFETIME

_NAME = "assayd_session"


def session_of(request: Request) -> str:
    return request.cookies.get(_NAME, "")


def keep_session(request: Request, response: Response, session: str) -> None:
    # Behind a proxy that ends TLS, only the browser may know that the connection is secure.
    origin = request.headers.get("origin", "")
    response.set_cookie(
        _NAME,
        session,
        max_age=int(LIFETIME.total_seconds()),
        secure=request.url.scheme == "https" or origin.startswith("https:"),
        httponly=True,
        samesite="lax",
    )


def anonymous_session() -> str:
    """Stands for nobody. It lets the sign-in form carry a token like any other."""
    return secrets.token_urlsafe(32)


def form_token(session: str) -> str:
    return hmac.new(session.encode(), b"form", "sha256").hexdigest()


async def receive_form(request: Request, most_bytes: int) -> Form:
    """Refuses a form that no page of this session has sent."""
    session, form = session_of(request), await receive(request, most_bytes)
    # A service on another port of this host shares our cookies, and could plant one.
    is_own = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if session and is_own and isinstance(form, Form):
        token = form.fields.pop("token", "")
        if hmac.compare_digest(token.encode(), form_token(session).encode()):
            return form
    raise Forbidden(
        "stale_form",
        "This form does not come from a page of your present session, so nothing was done. Load "
        "the page again, with cookies allowed, and repeat it.",
    )
