"""Connecting to SQLite or PostgreSQL."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from app.errors import CannotStart
from app.settings import Settings

_DRIVERS = {
    "sqlite": "sqlite",
    "postgres": "postgresql+psycopg",
    "postgresql": "postgresql+psycopg",
}
# About as many as the threads that serve requests.
_POOL = {"pool_size": 10, "max_overflow": 50}
_PATIENCE_WITH_THE_SERVER = {"connect_timeout": 5, "keepalives_idle": 10, "keepalives_interval": 3}
# The server lets go of the locks of a host that has vanished, or a process that is frozen.
_PATIENCE_WITH_US = (
    "SET idle_in_transaction_session_timeout = '20s'; SET tcp_keepalives_idle = 10; "
    "SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3"
)
# In pages. Runs rewrite the same ones, so fewer checkpoints copy less.
_CHECKPOINTS = "wal_autocheckpoint=5000"
_BULKY_BYTES = 2**23
_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    _CHECKPOINTS,
    "journal_size_limit=67108864",  # or the log keeps the size of the largest upload
)
_IDS_PER_QUERY = 1000
_SQLITE_TURN = threading.Lock()

UNAVAILABLE = (sa.exc.OperationalError, sa.exc.TimeoutError)
"""What a database that is down, full or overloaded raises."""


def create_engine(settings: Settings) -> sa.Engine:
    url = _database_url(settings)
    if url.drivername != "sqlite":
        options = {"pool_pre_ping": True, "connect_args": _PATIENCE_WITH_THE_SERVER, **_POOL}
        engine = sa.create_engine(url, hide_parameters=True, **options)
        sa.event.listen(engine, "connect", _configure_postgresql)
        sa.event.listen(engine, "handle_error", _as_unavailable, retval=True)
        return engine
    engine = sa.create_engine(url, hide_parameters=True, **_POOL)
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


@contextmanager
def writing(engine: sa.Engine) -> Iterator[sa.Connection]:
    """A connection that will write and commit.

    SQLite has one writer, and lets the others sleep and retry, which starves some for seconds
    under load. So a process's writers queue here instead.
    """
    turn = _SQLITE_TURN if engine.dialect.name == "sqlite" else nullcontext()
    with turn, engine.connect() as connection:
        try:
            yield connection
        finally:
            if not connection.invalidated and connection.info.pop("owes_checkpoint", False):
                connection.exec_driver_sql(f"PRAGMA {_CHECKPOINTS}").close()
                threading.Thread(target=_checkpoint, args=(engine,), daemon=True).start()


def expect_bytes(connection: sa.Connection, size: int) -> None:
    """Inside `writing`. A bulky write is safe once it is in SQLite's log, so neither its caller
    nor the next writer need wait while it is copied from there into the database."""
    if connection.dialect.name == "sqlite" and size > _BULKY_BYTES:
        connection.exec_driver_sql("PRAGMA wal_autocheckpoint=0").close()
        connection.info["owes_checkpoint"] = True


@contextmanager
def letting_others_write(connection: sa.Connection) -> Iterator[None]:
    """Inside `writing`, for reading and computing before the first write."""
    if connection.dialect.name != "sqlite":
        yield
        return
    _SQLITE_TURN.release()
    try:
        yield
    finally:
        _SQLITE_TURN.acquire()


@contextmanager
def transaction(engine: sa.Engine) -> Iterator[sa.Connection]:
    with writing(engine) as connection, connection.begin():
        yield connection


def take_turn(connection: sa.Connection, purpose: str) -> None:
    """Waits for other transactions that took a turn for this purpose, and keeps the turn until
    this one ends."""
    if connection.dialect.name != "sqlite":
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(zlib.crc32(purpose.encode()))))
    elif not connection.connection.in_transaction:
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def allow_long_pauses(connection: sa.Connection) -> None:
    """For a transaction with so much to do between statements that it would look frozen."""
    if connection.dialect.name != "sqlite":
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '1h'")


def in_batches(ids: Sequence[str]) -> Iterator[Sequence[str]]:
    """For IN lists, as both databases limit the parameters of a statement."""
    return (ids[at : at + _IDS_PER_QUERY] for at in range(0, len(ids), _IDS_PER_QUERY))


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that takes ON CONFLICT."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _checkpoint(engine: sa.Engine) -> None:
    with suppress(*UNAVAILABLE), engine.connect() as connection:  # a later commit tries again
        connection.exec_driver_sql("PRAGMA wal_checkpoint").close()


def _database_url(settings: Settings) -> sa.URL:
    if settings.database_url is None:
        return sa.URL.create("sqlite", database=str(settings.database_file))
    with suppress(sa.exc.ArgumentError, KeyError, ValueError):
        url = sa.make_url(settings.database_url.get_secret_value())
        if url.database not in (None, "", ":memory:"):
            return url.set(drivername=_DRIVERS[url.get_backend_name()])
    raise CannotStart(
        "invalid_database_url",
        "ASSAYD_DATABASE_URL must have the form postgresql://USER:PASSWORD@HOST/DATABASE. "
        "Leave it unset for SQLite.",
    )


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    # The driver opens a transaction at the first write, so reads before it hold no lock.
    connection.isolation_level = "IMMEDIATE"
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(connection: Any, _record: object) -> None:
    connection.execute(_PATIENCE_WITH_US)
    connection.commit()


def _as_unavailable(context: sa.engine.ExceptionContext) -> Exception | None:
    """The driver has other names for some ways of losing a connection."""
    if (
        context.is_disconnect
        and not context.is_pre_ping
        and not isinstance(context.sqlalchemy_exception, UNAVAILABLE)
    ):
        return sa.exc.OperationalError(
            None, None, context.original_exception, connection_invalidated=True
        )
    return None
