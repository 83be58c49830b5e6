"""Bringing the database's schema up to date."""

from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError

from app.errors import CannotStart

# Processes that start together take turns. The number is arbitrary.
_LOCKS = {"sqlite": "BEGIN IMMEDIATE", "postgresql": "SELECT pg_advisory_xact_lock(7413920561)"}


def migrate(engine: sa.Engine) -> None:
    try:
        with engine.begin() as connection:
            connection.exec_driver_sql(_LOCKS[engine.dialect.name])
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
