"""Bringing the database's schema up to date."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from app.db.engine import allow_long_pauses, create_engine, take_turn
from app.errors import CannotStart
from app.settings import Settings


@contextmanager
def open_database(settings: Settings) -> Iterator[sa.Engine]:
    """With its schema up to date."""
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise CannotStart(
            "data_dir_unusable",
            f"Cannot use {settings.data_dir} for data: {error.strerror}. Choose another folder "
            "with --data-dir.",
        ) from error
    engine = create_engine(settings)
    try:
        migrate(engine)
        yield engine
    finally:
        engine.dispose()


def migrate(engine: sa.Engine) -> None:
    try:
        with engine.begin() as connection:
            allow_long_pauses(connection)
            take_turn(connection, "migrating")
            command.upgrade(alembic_config(connection), "head")
    except sa.exc.DBAPIError as error:
        raise CannotStart(
            "database_unavailable", f"Cannot use the database at {engine.url}: {error.orig}"
        ) from error
    except CommandError as error:
        raise CannotStart(
            "unknown_schema",
            f"The database at {engine.url} was written by a newer release or another program "
            f"({error}). Upgrade assayd, or give it a database of its own.",
        ) from error


def alembic_config(connection: sa.Connection) -> Config:
    package = Path(__file__).resolve().parents[1]
    # A wheel carries the revisions inside the package; a checkout has them beside it.
    folder = package / "_migrations"
    if not folder.is_dir():
        folder = package.parent / "migrations"
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    return config
