"""Which executors are alive.

Each has an id of its own for as long as its process lasts, and a heartbeat in the database. It
also holds a lock on a file, by which others on its machine see at once that it has died.
"""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from app.db.engine import transaction, upsert
from app.db.tables import executors
from app.settings import Settings


@dataclass(frozen=True)
class Presence:
    id: str
    engine: sa.Engine
    workers: int
    folder: Path

    def beat(self) -> None:
        with transaction(self.engine) as connection:
            fresh = {"workers": self.workers, "heartbeat_at": _clock(connection)}
            insert = upsert(connection, executors).values(id=self.id, **fresh)
            connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_=fresh))

    def forget_dead_neighbours(self) -> None:
        for path in self.folder.glob("*.lock"):
            if path.stem != self.id:
                with suppress(Timeout), FileLock(path, blocking=False):
                    self.forget(executors.c.id == path.stem)
                    path.unlink(missing_ok=True)

    def forget(self, which: sa.ColumnElement[bool]) -> None:
        with transaction(self.engine) as connection:
            # A process that froze in the middle of a heartbeat holds its row.
            free = sa.select(executors.c.id).where(which).with_for_update(skip_locked=True)
            connection.execute(executors.delete().where(executors.c.id.in_(free.correlate(None))))


@contextmanager
def present(settings: Settings, engine: sa.Engine) -> Iterator[Presence]:
    """Whatever is unfinished when the block ends goes to the others at once."""
    presence = Presence(uuid.uuid4().hex, engine, settings.workers, settings.data_dir / "executors")
    presence.folder.mkdir(exist_ok=True)
    with FileLock(path := presence.folder / f"{presence.id}.lock"):
        presence.beat()
        try:
            yield presence
        finally:
            with suppress(sa.exc.OperationalError):
                presence.forget(executors.c.id == presence.id)
                path.unlink(missing_ok=True)


def is_silent(connection: sa.Connection, seconds: float) -> sa.ColumnElement[bool]:
    return executors.c.heartbeat_at < _clock(connection) - seconds


def live_workers(connection: sa.Connection, seconds: float) -> dict[str, int]:
    """By executor, of those that were heard from within `seconds`."""
    heard = sa.select(*executors.c["id", "workers"]).where(~is_silent(connection, seconds))
    return dict(connection.execute(heard).tuples().all())


def count_workers(connection: sa.Connection, settings: Settings) -> int:
    """In all the live executors together."""
    return sum(live_workers(connection, settings.takeover_seconds).values())


def _clock(connection: sa.Connection) -> sa.ColumnElement[float]:
    """The database's, as the clocks of hosts differ. SQLite has only one host."""
    if connection.dialect.name == "sqlite":
        return sa.literal(time.time())
    return sa.cast(sa.extract("epoch", sa.func.clock_timestamp()), sa.Double)
