"""A backup is an SQLite file with our tables, whichever database it was taken from.

The queue's own tables are left out: the upkeep enqueues again whatever our rows show as waiting.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from app.db.engine import allow_long_pauses
from app.db.migrate import migrate
from app.db.tables import api_keys, datasets, destinations, executors, metadata, sessions
from app.errors import Conflict, InvalidInput

_TABLES = [table for table in metadata.sorted_tables if table not in (executors, sessions)]
_BYTES_AT_ONCE = 32 * 2**20


def back_up(engine: sa.Engine, path: Path) -> int:
    """Of one moment, while the service goes on. Returns the number of rows."""
    if path.exists():
        raise Conflict("backup_exists", f"{path} exists already. Choose another name.")
    with TemporaryDirectory(dir=path.parent, prefix=".assayd-") as folder:
        (draft := Path(folder) / "backup").touch(0o600)  # it holds the webhooks' secrets
        with _opened(draft) as copy, _snapshot(engine) as source:
            migrate(copy)
            with copy.begin() as target:
                count = _copy(source, target)
        draft.rename(path)
    return count


def restore(engine: sa.Engine, path: Path) -> int:
    """Into an empty database, all or nothing. Returns the number of rows."""
    with TemporaryDirectory() as folder, _opened(draft := Path(folder) / "backup") as copy:
        shutil.copyfile(path, draft)  # one from an earlier release is migrated, and must not change
        _check_backup(copy, path)
        migrate(copy)
        with copy.connect() as source, engine.begin() as target:
            allow_long_pauses(target)
            used = (sa.select(table.c.id).limit(1) for table in (api_keys, datasets, destinations))
            if any(map(target.scalar, used)):
                raise Conflict(
                    "database_not_empty",
                    f"The database at {engine.url} is in use. Restore into a new data folder or "
                    "an empty database, before the service first starts on it.",
                )
            count = _copy(source, target)
            _continue_numbering(target)
    return count


@contextmanager
def _opened(path: Path) -> Iterator[sa.Engine]:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), hide_parameters=True)
    try:
        yield engine
    finally:
        engine.dispose()


@contextmanager
def _snapshot(engine: sa.Engine) -> Iterator[sa.Connection]:
    with engine.connect() as connection:
        if engine.dialect.name == "sqlite":
            connection.exec_driver_sql("BEGIN")
        else:
            connection.execution_options(isolation_level="REPEATABLE READ")
            allow_long_pauses(connection)
        yield connection


def _check_backup(copy: sa.Engine, path: Path) -> None:
    with suppress(sa.exc.DatabaseError), copy.connect() as connection:
        is_whole = connection.exec_driver_sql("PRAGMA quick_check").scalar() == "ok"
        if is_whole and sa.inspect(connection).has_table("calibration_names"):
            return
    raise InvalidInput("not_a_backup", f"{path} is not a whole backup of assayd.")


def _copy(source: sa.Connection, target: sa.Connection) -> int:
    count = 0
    for table in _TABLES:
        for rows in _batches(source, table):
            target.execute(table.insert(), rows)
            count += len(rows)
    return count


def _batches(source: sa.Connection, table: sa.Table) -> Iterator[list[dict[str, object]]]:
    has_arrays = any(isinstance(column.type, sa.LargeBinary) for column in table.c)
    everything = table.select().order_by(*table.primary_key)
    rows, size = [], 0
    for row in source.execute(
        everything.execution_options(yield_per=4 if has_arrays else 500)
    ).mappings():
        rows.append(dict(row))
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        if size > _BYTES_AT_ONCE:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _continue_numbering(target: sa.Connection) -> None:
    if target.dialect.name == "postgresql":
        for table in (each for each in _TABLES if "position" in each.c):
            sequence = sa.func.pg_get_serial_sequence(table.name, "position")
            target.execute(sa.select(sa.func.setval(sequence, sa.func.max(table.c.position))))
