"""Setting where results go."""

from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from app.db import audit
from app.db.tables import destinations, now
from app.errors import InvalidInput
from app.lims import webhooks
from app.lims.addresses import allowed_addresses
from app.schemas.deliveries import Destination, DestinationSettings, Webhook
from app.schemas.identifiers import new_id
from app.schemas.queries import PageQuery
from app.schemas.records import Page
from app.services.idempotency import Call
from app.services.records import build, find, page

_EVER_MADE = sa.select(*destinations.c["id", "created_at", "document"])
_DESTINATIONS = _EVER_MADE.filter_by(removed_at=None)


def create(call: Call, settings: DestinationSettings) -> Destination:
    _check_target(settings)

    def act(connection: sa.Connection) -> Destination:
        secret = webhooks.new_secret() if isinstance(settings.target, Webhook) else None
        row = {"id": new_id("dst"), "created_at": now(), "secret": secret}
        connection.execute(destinations.insert(), row | {"document": settings.model_dump_json()})
        made = Destination(**row, **vars(settings))
        _record(connection, call, "created", made.id, settings)
        return made

    return call.once([settings], act=act, read=partial(read, among=_EVER_MADE))


def change(call: Call, destination_id: str, settings: DestinationSettings) -> Destination:
    _check_target(settings)

    def act(connection: sa.Connection) -> Destination:
        if (kind := read(connection, destination_id).target.kind) != settings.target.kind:
            raise InvalidInput("kind_mismatch", f"This destination is a {kind}. Make a new one.")
        this = destinations.update().filter_by(id=destination_id)
        connection.execute(this, {"document": settings.model_dump_json()})
        _record(connection, call, "changed", destination_id, settings)
        return read(connection, destination_id)

    return call.once([settings], act=act, read=partial(read, among=_EVER_MADE))


def remove(call: Call, destination_id: str) -> Destination:
    """Its deliveries stay in the log."""

    def act(connection: sa.Connection) -> Destination:
        removed = read(connection, destination_id)
        connection.execute(
            destinations.update().filter_by(id=destination_id), {"removed_at": now()}
        )
        audit.record(connection, call.caller.name, "destination.removed", destination_id)
        return removed

    return call.once([], act=act, read=partial(read, among=_EVER_MADE))


def read(
    connection: sa.Connection, destination_id: str, among: sa.Select[Any] = _DESTINATIONS
) -> Destination:
    return build(Destination, find(connection, among, "destination", destination_id))


def search(connection: sa.Connection, query: PageQuery) -> Page[Destination]:
    return page(connection, destinations, _DESTINATIONS, query, partial(build, Destination))


def _check_target(settings: DestinationSettings) -> None:
    """The address is checked again at each attempt, so a name need not resolve yet."""
    if isinstance(settings.target, Webhook):
        with suppress(OSError):
            allowed_addresses(str(settings.target.url.host))


def _record(
    connection: sa.Connection,
    call: Call,
    change: str,
    destination_id: str,
    settings: DestinationSettings,
) -> None:
    details = settings.model_dump(mode="json")
    if isinstance(target := settings.target, Webhook):
        details["target"]["url"] = (
            f"{target.url.scheme}://{target.url.host}"  # the rest may be a token
        )
    audit.record(connection, call.caller.name, f"destination.{change}", destination_id, **details)
