"""One attempt at a delivery: send it, log how that went, and schedule the next if need be."""

import logging
import random
from datetime import timedelta
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from app.db import audit
from app.db.engine import in_batches, transaction
from app.db.tables import deliveries, destinations, now, results
from app.lims import flat_csv, folders, senaite, webhooks
from app.lims.messages import Sorted, sort_out
from app.lims.outbox import TURN, Scheduler, Turn, settings_of
from app.lims.sending import Sent
from app.lims.standing import results_where
from app.schemas.deliveries import Attempt, CsvLayout, DeliveryLog, Webhook
from app.schemas.resources import Result

_WAITS = (1, 5, 30, 120, 600, 1800, *(3600 * hours for hours in (2, 5, 10, 14, 20, 24)))
_DUE = sa.select(
    deliveries, *destinations.c["secret", "removed_at"], destinations.c.document.label("settings")
).join_from(deliveries, destinations)

_log = logging.getLogger(__name__)


def attempt(engine: sa.Engine, scheduler: Scheduler, turn: Turn) -> None:
    """Does nothing if that attempt has been logged already, or a resend has overtaken it."""
    this = [column == value for column, value in zip(TURN, turn, strict=True)]
    with engine.connect() as connection:
        if (row := connection.execute(_DUE.where(*this)).first()) is None:
            return
        log = DeliveryLog.model_validate_json(row.document)
        stored = _results(connection, log.data.get("result_ids", []))
    try:
        outgoing = sort_out(stored, settings_of(row.settings))
        sent = _send(row, log, outgoing.to_send)
    except Exception as error:  # or it would wait for ever, and show as no failure
        _log.exception("Delivery met a fault", extra={"delivery_id": turn.id})
        outgoing, sent = Sorted([], []), Sent(False, f"An unexpected {type(error).__name__}.")
    if not sent.succeeded:
        _log.warning("Delivery failed: %s", sent.outcome, extra={"delivery_id": turn.id})
    wait = _wait(sent, turn.tries)
    logged = DeliveryLog(
        data=log.data,
        attempts=[*log.attempts, Attempt(at=now(), succeeded=sent.succeeded, outcome=sent.outcome)],
        held_back=outgoing.held_back,
    )
    changes = {
        "status": "delivered" if sent.succeeded else "failed" if wait is None else "pending",
        "tries": turn.tries + 1,
        "next_attempt_at": None if wait is None else now() + timedelta(seconds=wait),
        "held_back_count": len(outgoing.held_back),
        "document": logged.model_dump_json(),
    }
    with transaction(engine) as connection:
        if connection.execute(deliveries.update().where(*this), changes).rowcount and wait:
            scheduler.schedule_delivery(connection, turn._replace(tries=turn.tries + 1), wait)
        if sent.gone and not (row.removed_at or settings_of(row.settings).paused):
            _pause(connection, row)


def _results(connection: sa.Connection, ids: Any) -> list[Result]:
    return [
        each
        for batch in in_batches(ids)
        for each in results_where(connection, results.c.id.in_(batch))
    ]


def _send(row: sa.Row[Any], log: DeliveryLog, outgoing: list[Result]) -> Sent:
    settings, data = settings_of(row.settings), dict[str, Any](log.data)
    if row.removed_at or settings.paused:
        return Sent(
            False, f"The destination is {'removed' if row.removed_at else 'paused'}.", gone=True
        )
    if data.pop("result_ids", None):
        if not outgoing:
            return Sent(True, "Nothing was sent, as every result was held back or superseded.")
        data["results"] = outgoing
    if isinstance(target := settings.target, Webhook):
        body = to_json({"type": row.event, "timestamp": row.created_at, "data": data})
        return webhooks.post(str(target.url), row.secret, row.id, body)
    layout = target.layout
    text = (
        flat_csv.as_csv(outgoing, layout)
        if isinstance(layout, CsvLayout)
        else senaite.as_csv(outgoing)
    )
    # An importer remembers names, so a resend needs a new one and a repeated attempt must not.
    copy = sum(each.succeeded for each in log.attempts)
    name = f"assayd-{row.created_at:%Y%m%dT%H%M%SZ}-{row.id}-{copy}.csv"
    return folders.drop(Path(target.path), name, text)


def _wait(sent: Sent, tries: int) -> float | None:
    if sent.succeeded or sent.gone or tries >= len(_WAITS):
        return None
    return max(sent.retry_after, _WAITS[tries] * random.uniform(0.8, 1.2))


def _pause(connection: sa.Connection, row: sa.Row[Any]) -> None:
    paused = settings_of(row.settings).model_copy(update={"paused": True}).model_dump_json()
    unchanged = destinations.c.id == row.destination_id, destinations.c.document == row.settings
    if connection.execute(destinations.update().where(*unchanged), {"document": paused}).rowcount:
        reason = "The receiver answered 410 Gone."
        audit.record(connection, audit.SERVICE, "destination.paused", row.destination_id, reason)
