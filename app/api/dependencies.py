"""What routes ask for. All are async, as FastAPI would give each plain function a thread."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request
from fastapi.requests import HTTPConnection
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter
from starlette.concurrency import run_in_threadpool

from app.api.bodies import BODIES, JsonBody
from app.api.parsing import header_value
from app.api.payloads import Payload, receive
from app.errors import Unauthenticated
from app.schemas.base import Label
from app.schemas.queries import ActionQuery, NoQuery, ReadQuery, SubmitQuery
from app.services.access import Caller
from app.services.backend import Backend
from app.services.idempotency import Call, IdempotencyKey

_MOST_BYTES_WITHOUT_SPECTRA = 4 * 2**20
KEY_HEADER, KEY_SHAPE = "Idempotency-Key", TypeAdapter[str](Label)


def backend_of(request: HTTPConnection) -> Backend:
    return request.app.state.backend


class _Key(HTTPBearer):
    async def __call__(self, request: HTTPConnection) -> None:
        if (sent := await super().__call__(request)) is None:
            raise Unauthenticated("missing_key", "Send the header 'Authorization: Bearer KEY'.")
        keeper, key = backend_of(request).doorkeeper, sent.credentials
        caller = keeper.remembered(key) or await run_in_threadpool(keeper.confirm, key)
        caller.require(request.scope["route"].name)
        request.state.caller = caller


authorise = _Key(auto_error=False, scheme_name="key", description="An assayd key.")


async def _backend(request: Request) -> Backend:
    return backend_of(request)


async def _caller(request: Request) -> Caller:
    return request.state.caller


async def _call(request: Request) -> Call:
    caller, claim = request.state.caller, None
    if (key := request.headers.get(KEY_HEADER)) is not None:
        route = f"{request.method} {request.scope['path']}"
        claim = IdempotencyKey(caller.key_id, route, header_value(KEY_HEADER, key, KEY_SHAPE))
    return Call(backend_of(request), caller, claim)


async def _body(request: Request) -> Payload:
    most = backend_of(request).settings.max_body_bytes
    has_no_spectra = isinstance(BODIES.get(request.scope["route"].name), JsonBody)
    return await receive(
        request, min(most, _MOST_BYTES_WITHOUT_SPECTRA) if has_no_spectra else most
    )


async def _no_job(_query: Annotated[ActionQuery, Query()]) -> None:
    """For POSTs that finish at once."""


async def _no_query(_query: Annotated[NoQuery, Query()]) -> None:
    """For routes that take no query parameters."""


Services = Annotated[Backend, Depends(_backend)]
Who = Annotated[Caller, Depends(_caller)]
Change = Annotated[Call, Depends(_call)]
Body = Annotated[Payload, Depends(_body)]
"""Unparsed: FastAPI would parse it on the event loop, and before it checks the key."""
Id = Annotated[Label, Path()]
Ref = Annotated[Label, Path(description="An id, or a name, which means its approved version.")]
ReadWait = Annotated[ReadQuery, Query()]
SubmitWait = Annotated[SubmitQuery, Query()]
NO_QUERY = [Depends(_no_query)]
NO_JOB = [Depends(_no_job)]
