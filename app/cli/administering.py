"""The commands that work on the database itself, and so run on the server and need no key."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.common import DataDir, plain_errors, settings_from
from app.errors import CannotStart

if TYPE_CHECKING:
    import sqlalchemy as sa

commands = typer.Typer()
key_commands = typer.Typer(help="Make, list and revoke keys, on the server.", no_args_is_help=True)
commands.add_typer(key_commands, name="keys")


@key_commands.command("create")
def create_key(
    name: Annotated[str, typer.Argument(help="The person or instrument.")],
    role: Annotated[str, typer.Option(help="instrument, lims_reader, analyst or administrator.")],
    data_dir: DataDir = None,
) -> None:
    """Make a key, and print it this once."""
    from pydantic import TypeAdapter

    from app.api.parsing import validate
    from app.schemas.keys import KeyRequest
    from app.services import keys

    with _database(data_dir) as engine, engine.begin() as connection:
        asked = validate({"name": name, "role": role}, TypeAdapter(KeyRequest))
        made = keys.create(connection, _actor(), asked)
    typer.echo(made.key)


@key_commands.command("list")
def list_keys(data_dir: DataDir = None) -> None:
    """Show each key's id, role, state and name."""
    from app.schemas.queries import PageQuery
    from app.services import keys

    with _database(data_dir) as engine, engine.connect() as connection:
        query: PageQuery | None = PageQuery()
        while query:
            page = keys.search(connection, query)
            for key in page.items:
                state = "revoked" if key.revoked_at else "in use"
                typer.echo(f"{key.id}  {key.role:<13}  {state:<7}  {key.name}")
            query = PageQuery(cursor=page.next_cursor) if page.next_cursor else None


@key_commands.command("revoke")
def revoke_key(
    key_id: Annotated[str, typer.Argument(help="As `assayd keys list` shows it.")],
    reason: Annotated[str | None, typer.Option(help="For the audit trail.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Stop a key from working, within a second."""
    from app.services import keys

    with _database(data_dir) as engine, engine.begin() as connection:
        revoked = keys.revoke(connection, _actor(), key_id, reason)
    typer.echo(f"Revoked the key of {revoked.name}.")


@commands.command()
def backup(file: Path, data_dir: DataDir = None) -> None:
    """Copy everything into one new file. The service may be running."""
    from app.db.backup import back_up

    with _database(data_dir) as engine:
        typer.echo(f"Wrote {back_up(engine, file)} rows to {file}.")


@commands.command()
def restore(file: Path, data_dir: DataDir = None) -> None:
    """Fill an empty database from a backup. Either may be SQLite or PostgreSQL."""
    from app.db import backup

    with _database(data_dir, may_be_new=True) as engine:
        typer.echo(f"Restored {backup.restore(engine, file)} rows from {file}.")


@contextmanager
def _database(data_dir: Path | None, *, may_be_new: bool = False) -> Iterator["sa.Engine"]:
    from app.db.engine import UNAVAILABLE
    from app.db.migrate import open_database

    with plain_errors():
        settings = settings_from(data_dir=data_dir)
        if not (may_be_new or settings.database_url or settings.database_file.exists()):
            raise CannotStart(
                "no_database",
                f"There is no database in {settings.data_dir}. Give the service's --data-dir or "
                "ASSAYD_DATABASE_URL.",
            )
        try:
            with open_database(settings) as engine:
                yield engine
        except (OSError, *UNAVAILABLE) as error:
            raise CannotStart("cannot_finish", f"Nothing was changed: {error}") from None


def _actor() -> str:
    return f"{getpass.getuser()} (command line)"
