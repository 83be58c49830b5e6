"""What the commands that call the service share: options, errors and the progress bar."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from app.cli.terminal import printable
from app.errors import AssaydError

if TYPE_CHECKING:
    from app.client import Client, Files
    from app.client.connection import Progress
    from app.schemas.base import Schema

Shown = TypeVar("Shown", bound="Schema")

PATIENCE = 10.0


class Exit(IntEnum):
    """2 is a mistake in the command line."""

    REFUSED = 1
    NOT_REPORTABLE = 3
    TRY_LATER = 4
    KEY_REFUSED = 5


Url = Annotated[
    str | None, typer.Option(help="The service. [default: ASSAYD_URL, or http://127.0.0.1:8000]")
]
Key = Annotated[str | None, typer.Option(help="[default: ASSAYD_KEY]")]
Patience = Annotated[float, typer.Option(min=0, help="Seconds to retry while it is away or busy.")]
Timeout = Annotated[float | None, typer.Option(min=0, help="Seconds to wait for the job.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Paths = Annotated[list[Path], typer.Argument(metavar="FILES", help="Files, folders or zips.")]
References = Annotated[
    Path | None, typer.Option("--references", "-r", help="A table of what is known of the samples.")
]
Fields = Annotated[
    list[str] | None,
    typer.Option(
        "--field", "-F", metavar="NAME=VALUE", help="Any form field, such as axis_unit=nm."
    ),
]
CalibrationName = Annotated[
    str, typer.Option("--calibration", "-c", help="A name, for its approved version, or an id.")
]
IdempotencyKey = Annotated[
    str | None, typer.Option(help="Running it again under this key gives the first outcome.")
]


def exit_code(error: AssaydError) -> Exit:
    from app.client import ServiceError, TryLater

    if isinstance(error, TryLater):
        return Exit.TRY_LATER
    is_key = isinstance(error, ServiceError) and error.status in (401, 403)
    return Exit.KEY_REFUSED if is_key else Exit.REFUSED


@contextmanager
def reporting_errors(as_json: bool) -> Iterator[None]:
    try:
        yield
    except AssaydError as error:
        if as_json:
            print_json({"code": error.code, "detail": error.detail})
        typer.echo(printable(f"assayd: {error.detail} [{error.code}]"), err=True)
        raise typer.Exit(exit_code(error)) from None


@contextmanager
def calling(
    url: str | None,
    key: str | None,
    as_json: bool,
    patience: float,
    timeout: float | None = None,
) -> Iterator["Client"]:
    from app.client import Client

    with reporting_errors(as_json), Client(url, key, patience=patience, timeout=timeout) as client:
        yield client


def form_fields(given: list[str] | None) -> dict[str, str]:
    fields: dict[str, str] = {}
    for text in given or []:
        name, _, value = text.partition("=")
        if not name or not value or name in fields or not text.isprintable():
            raise typer.BadParameter(
                f"Give each field once, as NAME=VALUE, not {text!r}.", param_hint="--field"
            )
        fields[name] = value
    return fields


def files_from(paths: list[Path], references: Path | None, fields: list[str] | None) -> "Files":
    from app.client import Files

    files = Files(paths, references)
    files.hints = form_fields(fields)
    return files


def present(resource: Shown, show: Callable[[Shown], None], as_json: bool) -> None:
    if as_json:
        print_json(resource.model_dump(mode="json"))
    else:
        show(resource)


def print_json(document: Any) -> None:
    """In ASCII, which any console shows and no terminal acts on."""
    typer.echo(json.dumps(document))


@contextmanager
def progress_bar() -> Iterator["Progress | None"]:
    """On a terminal only, and gone once the job is done."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    console = Console(stderr=True)
    with progress.Progress("{task.description}", *columns, console=console, transient=True) as bar:
        task = bar.add_task("sending", total=None)
        yield lambda status, done: bar.update(task, description=status, completed=done, total=1)
