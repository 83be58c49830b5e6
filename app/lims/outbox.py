"""Noting what must be sent, in the transaction of the change that causes it."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import sqlalchemy as sa

from app.db.engine import take_turn
from app.db.prepared import PreparedQuery
from app.db.tables import deliveries, destinations, now
from app.lims import feed
from app.schemas.deliveries import DeliveryLog, DestinationSettings, Event, Webhook
from app.schemas.identifiers import new_id
from app.schemas.resources import Superseded

_RESULTS_PER_MESSAGE = 15  # about the 20 kB that receivers are advised to expect
_DESTINATIONS = PreparedQuery(
    sa.select(*destinations.c["id", "document"]).filter_by(removed_at=None)
)


class Turn(NamedTuple):
    """One attempt at a delivery, by the columns of its row."""

    id: str
    destination_id: str
    resends: int
    tries: int


TURN = deliveries.c[Turn._fields]


class Scheduler(Protocol):
    def schedule_delivery(
        self, connection: sa.Connection, turn: Turn, delay: float = 0
    ) -> None: ...


def publish(
    connection: sa.Connection,
    scheduler: Scheduler,
    prediction_id: str,
    calibration_name: str,
    results: Mapping[str, Superseded | None],
) -> None:
    """Lets one run's results go to the destinations and the feed. Do it last, as the feed has one
    writer at a time. `results` has what each supersedes, by its id."""
    ids = list(results)
    # A correction also goes wherever the result that it corrects went.
    corrected = (each.delivered for each in results.values() if each)
    names = {calibration_name, *(each.calibration_name for each in corrected if each)}
    for destination_id, settings in _listeners(connection, "results.ready", names):
        size = _RESULTS_PER_MESSAGE if isinstance(settings.target, Webhook) else len(ids)
        for start in range(0, len(ids), size):
            data = {"prediction_id": prediction_id, "result_ids": ids[start : start + size]}
            _add(connection, scheduler, destination_id, "results.ready", data)
    feed.append(connection, ids)


def announce(
    connection: sa.Connection,
    scheduler: Scheduler,
    event: Event,
    calibration_name: str,
    data: dict[str, Any],
) -> None:
    for destination_id, _ in _listeners(connection, event, {calibration_name}):
        _add(connection, scheduler, destination_id, event, data)


def resend(connection: sa.Connection, scheduler: Scheduler, which: sa.ColumnElement[bool]) -> int:
    """Starts the deliveries' attempts afresh, and says how many there were."""
    take_turn(connection, "resending")  # two at once would lock the rows in different orders
    afresh = {"status": "pending", "resends": deliveries.c.resends + 1, "tries": 0}
    restart = deliveries.update().where(which).values(next_attempt_at=now(), **afresh)
    rows = connection.execute(restart.returning(*TURN)).all()
    for row in rows:
        scheduler.schedule_delivery(connection, Turn(*row))
    return len(rows)


@lru_cache(256)
def settings_of(document: str) -> DestinationSettings:
    return DestinationSettings.model_validate_json(document)


def _listeners(
    connection: sa.Connection, event: Event, calibration_names: set[str]
) -> Iterator[tuple[str, DestinationSettings]]:
    for destination in _DESTINATIONS.run(connection):
        settings = settings_of(destination["document"])
        target, names = settings.target, settings.calibrations
        events = target.events if isinstance(target, Webhook) else ["results.ready"]
        if event in events and (names is None or calibration_names.intersection(names)):
            yield destination["id"], settings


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
    scheduler.schedule_delivery(connection, Turn(delivery_id, destination_id, 0, 0))
