"""Noting what must be sent, in the transaction of the change that causes it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Protocol

import sqlalchemy as sa

from app.db.tables import deliveries, destinations, now
from app.lims import feed
from app.schemas.deliveries import DeliveryLog, DestinationSettings, Event, Webhook
from app.schemas.identifiers import new_id

_RESULTS_PER_MESSAGE = 15  # about the 20 kB that receivers are advised to expect
_DESTINATIONS = sa.select(*destinations.c["id", "document"]).where(
    destinations.c.removed_at.is_(None)
)


class Scheduler(Protocol):
    def schedule_delivery(
        self, connection: sa.Connection, delivery_id: str, resends: int, tries: int, delay: float
    ) -> None: ...


def publish(
    connection: sa.Connection,
    scheduler: Scheduler,
    calibration_name: str,
    prediction_id: str,
    result_ids: Sequence[str],
) -> None:
    """Lets results go to the destinations and the feed. Do it last: the feed has one writer."""
    for destination_id, settings in _listeners(connection, "results.ready", calibration_name):
        size = _RESULTS_PER_MESSAGE if isinstance(settings.target, Webhook) else len(result_ids)
        for start in range(0, len(result_ids), size):
            data = {"prediction_id": prediction_id, "result_ids": result_ids[start : start + size]}
            _add(connection, scheduler, destination_id, "results.ready", data)
    feed.append(connection, result_ids)


def announce(
    connection: sa.Connection,
    scheduler: Scheduler,
    event: Event,
    calibration_name: str,
    data: dict[str, Any],
) -> None:
    for destination_id, _ in _listeners(connection, event, calibration_name):
        _add(connection, scheduler, destination_id, event, data)


def resend(connection: sa.Connection, scheduler: Scheduler, which: sa.ColumnElement[bool]) -> int:
    """Starts the deliveries' attempts afresh, and says how many there were."""
    restart = deliveries.update().where(which).returning(*deliveries.c["id", "resends"])
    rows = connection.execute(
        restart.values(
            status="pending", resends=deliveries.c.resends + 1, tries=0, next_attempt_at=now()
        )
    ).all()
    for delivery_id, resends in rows:
        scheduler.schedule_delivery(connection, delivery_id, resends, 0, 0)
    return len(rows)


@lru_cache(256)
def settings_of(document: str) -> DestinationSettings:
    return DestinationSettings.model_validate_json(document)


def _listeners(
    connection: sa.Connection, event: Event, calibration_name: str
) -> Iterator[tuple[str, DestinationSettings]]:
    for destination_id, document in connection.execute(_DESTINATIONS).all():
        settings = settings_of(document)
        target, names = settings.target, settings.calibrations
        events = target.events if isinstance(target, Webhook) else ["results.ready"]
        if event in events and (names is None or calibration_name in names):
            yield destination_id, settings


def _add(
    connection: sa.Connection,
    scheduler: Scheduler,
    destination_id: str,
    event: Event,
    data: dict[str, Any],
) -> None:
    delivery_id = new_id("msg")
    row = {
        "id": delivery_id,
        "created_at": now(),
        "destination_id": destination_id,
        "event": event,
        "status": "pending",
        "resends": 0,
        "tries": 0,
        "next_attempt_at": now(),
        "held_back_count": 0,
        "document": DeliveryLog(data=data).model_dump_json(),
    }
    connection.execute(deliveries.insert(), row)
    scheduler.schedule_delivery(connection, delivery_id, 0, 0, 0)
