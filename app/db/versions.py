"""Numbering, approving and retiring the versions of a calibration, and indexing them."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

import sqlalchemy as sa

from app.db import audit
from app.db.engine import upsert
from app.db.tables import calibration_names as names
from app.db.tables import calibration_terms, calibrations, now


class Decider(NamedTuple):
    actor: str
    reason: str | None


def next_version(connection: sa.Connection, name: str) -> int:
    return connection.execute(
        upsert(connection, names)
        .values(name=name, latest_version=1, overtaken_version=0)
        .on_conflict_do_update(
            index_elements=["name"], set_={"latest_version": names.c.latest_version + 1}
        )
        .returning(names.c.latest_version)
    ).scalar_one()


def approve(connection: sa.Connection, name: str, version: int, by: Decider) -> None:
    """A decision made now, which overtakes every approval still waiting for its fit."""
    connection.execute(
        names.update().where(names.c.name == name).values(overtaken_version=names.c.latest_version)
    )
    _make_approved(connection, name, version, by)


def approve_unless_overtaken(
    connection: sa.Connection, name: str, version: int, by: Decider
) -> None:
    """An approval that was asked for with the fit. Fits may finish in any order."""
    claim = (
        names.update()
        .where(names.c.name == name, names.c.overtaken_version < version)
        .values(overtaken_version=version)
    )
    if connection.execute(claim).rowcount:
        _make_approved(connection, name, version, by)


def retire(connection: sa.Connection, name: str, version: int, by: Decider) -> None:
    _change(connection, name, calibrations.c.version == version, "retired", by, retired_at=now())


def add_terms(
    connection: sa.Connection,
    calibration_id: str,
    field: Literal["analyte", "instrument"],
    values: Iterable[str],
) -> None:
    rows = [{"calibration_id": calibration_id, "field": field, "value": v} for v in set(values)]
    if rows:
        connection.execute(calibration_terms.insert(), rows)


def _make_approved(connection: sa.Connection, name: str, version: int, by: Decider) -> None:
    this = calibrations.c.version == version
    earlier = (calibrations.c.state == "approved") & ~this
    replacing = Decider(by.actor, f"Version {version} was approved in its place.")
    _change(connection, name, earlier, "retired", replacing, retired_at=now())
    _change(connection, name, this, "approved", by, approved_at=now(), retired_at=None)


def _change(
    connection: sa.Connection,
    name: str,
    which: sa.ColumnElement[bool],
    state: str,
    by: Decider,
    **times: datetime | None,
) -> None:
    changed = connection.scalars(
        calibrations.update()
        .where(calibrations.c.name == name, calibrations.c.state != state, which)
        .values(state=state, **times)
        .returning(calibrations.c.id)
    )
    for calibration_id in changed.all():
        audit.record(connection, by.actor, f"calibration.{state}", calibration_id, by.reason)
