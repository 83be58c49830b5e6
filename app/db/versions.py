"""Numbering, approving and retiring the versions of a calibration, and indexing them."""

from collections.abc import Iterable
from typing import Literal

import sqlalchemy as sa

from app.db.engine import upsert
from app.db.tables import calibration_names as names
from app.db.tables import calibration_terms, calibrations, now


def next_version(connection: sa.Connection, name: str) -> int:
    return connection.execute(
        upsert(connection, names)
        .values(name=name, latest_version=1, overtaken_version=0)
        .on_conflict_do_update(
            index_elements=["name"], set_={"latest_version": names.c.latest_version + 1}
        )
        .returning(names.c.latest_version)
    ).scalar_one()


def approve(connection: sa.Connection, name: str, version: int) -> None:
    """A decision made now, which overtakes every approval still waiting for its fit."""
    connection.execute(
        names.update().where(names.c.name == name).values(overtaken_version=names.c.latest_version)
    )
    _make_approved(connection, name, version)


def approve_unless_overtaken(connection: sa.Connection, name: str, version: int) -> None:
    """An approval that was asked for with the fit. Fits may finish in any order."""
    claim = (
        names.update()
        .where(names.c.name == name, names.c.overtaken_version < version)
        .values(overtaken_version=version)
    )
    if connection.execute(claim).rowcount:
        _make_approved(connection, name, version)


def retire(connection: sa.Connection, name: str, version: int) -> None:
    _retire_where(connection, name, calibrations.c.version == version)


def add_terms(
    connection: sa.Connection,
    calibration_id: str,
    field: Literal["analyte", "instrument"],
    values: Iterable[str],
) -> None:
    rows = [{"calibration_id": calibration_id, "field": field, "value": v} for v in set(values)]
    if rows:
        connection.execute(calibration_terms.insert(), rows)


def _make_approved(connection: sa.Connection, name: str, version: int) -> None:
    columns = calibrations.c
    _retire_where(connection, name, (columns.state == "approved") & (columns.version != version))
    connection.execute(
        calibrations.update()
        .where(columns.name == name, columns.version == version, columns.state != "approved")
        .values(state="approved", approved_at=now(), retired_at=None)
    )


def _retire_where(connection: sa.Connection, name: str, which: sa.ColumnElement[bool]) -> None:
    connection.execute(
        calibrations.update()
        .where(calibrations.c.name == name, calibrations.c.state != "retired", which)
        .values(state="retired", retired_at=now())
    )
