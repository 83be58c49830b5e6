"""The statements that every prediction runs.

SQLAlchemy takes twice as long around one of them as SQLite takes to run it, so there they are
compiled once and handed to the driver.
"""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from app.db.tables import UtcTime

Row = Mapping[Any, Any]

_SQLITE = sqlite.dialect(paramstyle="named")
_as_text: Any = UtcTime().dialect_impl(_SQLITE).bind_processor(_SQLITE)
_time_as_text = lru_cache(8)(_as_text)  # the rows of a run share their time


class PreparedInsert:
    def __init__(self, table: sa.Table) -> None:
        columns = [column for column in table.c if column.name != "position"]
        self._statement = table.insert().inline()
        names = [column.name for column in columns]
        self._text = str(self._statement.compile(dialect=_SQLITE, column_keys=names))
        self._times = [column.name for column in columns if isinstance(column.type, UtcTime)]

    def run(self, connection: sa.Connection, rows: Sequence[dict[str, Any]]) -> None:
        """Each row has every column but `position`."""
        if connection.dialect.name == "sqlite":
            _drive(connection, "executemany", self._text, map(self._as_stored, rows))
        else:
            connection.execute(self._statement, rows)

    def _as_stored(self, row: dict[str, Any]) -> dict[str, Any]:
        return row | {name: _time_as_text(row[name]) for name in self._times}


class PreparedQuery:
    """Of text and integers, whose only parameters are those that `run` is given."""

    def __init__(self, query: sa.Select[Any]) -> None:
        self._query, self._names = query, query.selected_columns.keys()
        self._text = str(query.compile(dialect=_SQLITE))

    def run(self, connection: sa.Connection, **parameters: str) -> Sequence[Row]:
        if connection.dialect.name != "sqlite":
            return connection.execute(self._query, parameters).mappings().all()
        rows = _drive(connection, "execute", self._text, parameters)
        return [dict(zip(self._names, row, strict=True)) for row in rows]


def _drive(connection: sa.Connection, method: str, text: str, parameters: Any) -> list[Any]:
    if not connection.in_transaction():
        connection.begin()  # or `commit` would find nothing to do
    try:
        return getattr(connection.connection.dbapi_connection, method)(text, parameters).fetchall()
    except sqlite3.Error as error:
        raise sa.exc.DBAPIError.instance(text, None, error, sqlite3.Error) from error
