from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    json_response,
)
from app.api.dependencies import (
    NO_JOB,
    NO_QUERY,
    Body,
    Change,
    Id,
    Services,
)
from app.api.openapi import problems
from app.schemas.deliveries import Delivery, Destination, Resent
from app.schemas.queries import (
    DeliveryQuery,
    PageQuery,
)
from app.schemas.records import Page
from app.services import (
    deliveries,
    destinations,
)

router = APIRouter(tags=["delivery"])


@router.post("/destinations", status_code=201, response_model=Destination, dependencies=NO_JOB)
def create_destination(call: Change, body: Body) -> Response:
    """Adds a webhook or a drop folder, which gets the results that come from now on."""
    destination = destinations.create(call, bodies.DESTINATION.parse(body))
    return json_response(destination, 201, f"/v1/destinations/{destination.id}")


@router.get("/destinations", response_model=Page[Destination])
def list_destinations(backend: Services, query: Annotated[PageQuery, Query()]) -> Response:
    """Without their secrets."""
    return answer(backend, destinations.search, query)


@router.get(
    "/destinations/{id}", response_model=Destination, responses=problems(404), dependencies=NO_QUERY
)
def read_destination(backend: Services, id: Id) -> Response:
    """Without its secret."""
    return answer(backend, destinations.read, id)


@router.put(
    "/destinations/{id}", response_model=Destination, responses=problems(404), dependencies=NO_QUERY
)
def change_destination(call: Change, id: Id, body: Body) -> Response:
    """Replaces its settings, also for the deliveries that are still waiting."""
    return json_response(destinations.change(call, id, bodies.DESTINATION.parse(body)))


@router.post(
    "/destinations/{id}/resend", response_model=Resent, responses=problems(404), dependencies=NO_JOB
)
def resend_undelivered(call: Change, id: Id) -> Response:
    """Sends now all that has failed or is waiting for its next attempt."""
    return json_response(deliveries.resend_undelivered(call, id))


@router.delete(
    "/destinations/{id}", response_model=Destination, responses=problems(404), dependencies=NO_QUERY
)
def remove_destination(call: Change, id: Id) -> Response:
    """Nothing more is sent to it. Its deliveries stay in the log."""
    return json_response(destinations.remove(call, id))


@router.get("/deliveries", response_model=Page[Delivery])
def list_deliveries(backend: Services, query: Annotated[DeliveryQuery, Query()]) -> Response:
    """The delivery log, with each attempt and what was held back."""
    return answer(backend, deliveries.search, query)


@router.get(
    "/deliveries/{id}", response_model=Delivery, responses=problems(404), dependencies=NO_QUERY
)
def read_delivery(backend: Services, id: Id) -> Response:
    """One message to one destination."""
    return answer(backend, deliveries.read, id)


@router.post(
    "/deliveries/{id}/resend", response_model=Delivery, responses=problems(404), dependencies=NO_JOB
)
def resend_delivery(call: Change, id: Id) -> Response:
    """Sends it again: a webhook under the same id, a file under a new name."""
    return json_response(deliveries.resend(call, id))
