"""An id, a log line and a measurement for every request."""

import logging
import re
import secrets
import time

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.logs import request_id
from app.services.metrics import REQUEST_SECONDS

_USABLE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = {"read_health", "read_readiness", "read_metrics"}

_log = logging.getLogger(__name__)


class Observed:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = time.perf_counter(), 500
        given = Headers(scope=scope).get("x-request-id", "")
        request_id.set(own_id := given if _USABLE_ID.fullmatch(given) else secrets.token_hex(8))

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], (b"x-request-id", own_id.encode())]
            await send(message)

        try:
            return await self._app(scope, receive, send_with_id)
        finally:
            _record(scope, status, time.perf_counter() - began)


def _record(scope: Scope, status: int, seconds: float) -> None:
    operation = getattr(scope.get("route"), "name", "none")
    REQUEST_SECONDS.labels(operation, status).observe(seconds)
    caller = scope.get("state", {}).get("caller")
    about = {
        "method": scope["method"],
        "path": scope["path"],
        "status": status,
        "seconds": round(seconds, 4),
        "caller": caller and caller.name,
    }
    level = logging.DEBUG if operation in _PROBES else logging.INFO
    _log.log(level, "Request answered", extra=about)
