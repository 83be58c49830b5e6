"""What routes ask for. All are async, as FastAPI would give each plain function a thread."""

from typing import Annotated

from fastapi import Depends, Header, Path, Query, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.concurrency import run_in_threadpool

from app.errors import TooLarge, Unauthenticated
from app.schemas.base import Label
from app.schemas.queries import ActionQuery, NoQuery, ReadQuery, SubmitQuery
from app.services.backend import Backend
from app.services.idempotency import IdempotencyKey

_bearer = HTTPBearer(auto_error=False, scheme_name="key", description="An assayd key.")


def backend_of(request: Request) -> Backend:
    return request.app.state.backend


async def authenticate(
    request: Request, sent: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> None:
    if sent is None:
        raise Unauthenticated("missing_key", "Send the header 'Authorization: Bearer KEY'.")
    keys, key = backend_of(request).keys, sent.credentials
    request.state.caller_id = keys.remembered(key) or await run_in_threadpool(keys.confirm, key)


async def _backend(request: Request) -> Backend:
    return backend_of(request)


async def _idempotency_key(
    request: Request,
    key: Annotated[
        Label | None,
        Header(
            alias="Idempotency-Key",
            description="Sending the same content again under this key returns the first resource.",
        ),
    ] = None,
) -> IdempotencyKey | None:
    return IdempotencyKey(request.state.caller_id, request.scope["path"], key) if key else None


async def _body(request: Request) -> bytes:
    limit, size, chunks = backend_of(request).settings.max_body_bytes, 0, []
    async for chunk in request.stream():
        if (size := size + len(chunk)) > limit:
            raise TooLarge(
                "body_too_large",
                f"The body is over the limit of {limit} bytes. Send the samples in parts, or "
                "raise ASSAYD_MAX_BODY_BYTES.",
            )
        chunks.append(chunk)
    return b"".join(chunks)


async def _no_job(_query: Annotated[ActionQuery, Query()]) -> None:
    """For POSTs that finish at once."""


async def _no_query(_query: Annotated[NoQuery, Query()]) -> None:
    """For routes that take no query parameters."""


Services = Annotated[Backend, Depends(_backend)]
Once = Annotated[IdempotencyKey | None, Depends(_idempotency_key)]
Body = Annotated[bytes, Depends(_body)]
"""Unparsed: FastAPI would parse it on the event loop, and before it checks the key."""
Id = Annotated[Label, Path()]
Ref = Annotated[Label, Path(description="An id, or a name, which means its approved version.")]
ReadWait = Annotated[ReadQuery, Query()]
SubmitWait = Annotated[SubmitQuery, Query()]
NO_QUERY = [Depends(_no_query)]
NO_JOB = [Depends(_no_job)]
