from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    json_response,
)
from app.api.dependencies import (
    NO_JOB,
    Body,
    Change,
    Id,
    Services,
)
from app.api.openapi import problems
from app.schemas.keys import Key
from app.schemas.queries import (
    PageQuery,
)
from app.schemas.records import Page
from app.services import (
    keys,
)

router = APIRouter(prefix="/keys", tags=["keys"])


@router.post("", status_code=201, response_model=Key, dependencies=NO_JOB)
def create_key(call: Change, body: Body) -> Response:
    """Makes a key, and shows it this once."""
    asked = bodies.KEY.parse(body)
    act = partial(keys.create, actor=call.caller.name, request=asked)
    return json_response(call.once([asked], act=act, read=keys.read), 201)


@router.get("", response_model=Page[Key])
def list_keys(backend: Services, query: Annotated[PageQuery, Query()]) -> Response:
    """Every key's name and role, including the revoked ones."""
    return answer(backend, keys.search, query)


@router.post("/{id}/revoke", response_model=Key, responses=problems(404), dependencies=NO_JOB)
def revoke_key(call: Change, id: Id, body: Body) -> Response:
    """Stops a key from working: at once here, and within a second in other processes."""
    decision = bodies.DECISION.parse(body)
    act = partial(keys.revoke, actor=call.caller.name, key_id=id, reason=decision.reason)
    key = call.once([decision], act=act, read=keys.read)
    call.backend.doorkeeper.forget()
    return json_response(key)
