"""Reading the delivery log, and sending again."""

from functools import partial

import sqlalchemy as sa

from app.db import audit
from app.db.tables import deliveries
from app.lims import outbox
from app.schemas.deliveries import Delivery, Resent
from app.schemas.queries import DeliveryQuery
from app.schemas.records import Page
from app.services import destinations
from app.services.idempotency import Call
from app.services.records import build, equal, find, page

_DELIVERIES = sa.select(*(column for column in deliveries.c if column.name != "position"))


def read(connection: sa.Connection, delivery_id: str) -> Delivery:
    return build(Delivery, find(connection, _DELIVERIES, "delivery", delivery_id))


def search(connection: sa.Connection, query: DeliveryQuery) -> Page[Delivery]:
    rows = _DELIVERIES.where(*equal(deliveries, query, "destination_id", "event", "status"))
    if query.held_back is not None:
        rows = rows.where((deliveries.c.held_back_count > 0) == query.held_back)
    return page(connection, deliveries, rows, query, partial(build, Delivery))


def resend(call: Call, delivery_id: str) -> Delivery:
    def act(connection: sa.Connection) -> Delivery:
        outbox.resend(connection, call.backend.queue, deliveries.c.id == delivery_id)
        audit.record(connection, call.caller.name, "delivery.resent", delivery_id)
        return read(connection, delivery_id)

    return call.once([], act=act, read=read)


def resend_undelivered(call: Call, destination_id: str) -> Resent:
    def act(connection: sa.Connection) -> Resent:
        destinations.read(connection, destination_id)
        which = (deliveries.c.destination_id == destination_id) & (
            deliveries.c.status != "delivered"
        )
        count = outbox.resend(connection, call.backend.queue, which)
        audit.record(
            connection, call.caller.name, "destination.resent", destination_id, count=count
        )
        return Resent(id=destination_id, count=count)

    return call.once([], act=act, read=lambda _connection, first: Resent(id=first, count=0))
