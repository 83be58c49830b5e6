"""The `assayd` command. Each subcommand imports what it needs, so that `--help` is quick."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import AssaydError, CannotStart

if TYPE_CHECKING:
    from app.settings import Settings

main = typer.Typer(
    help="Concentrations and recoveries from EEM fluorescence and NIR spectra, over HTTP. "
    "Every option is also an environment variable: --data-dir is ASSAYD_DATA_DIR.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Host = Annotated[str | None, typer.Option(help="Where to listen. [default: 127.0.0.1]")]
Port = Annotated[int | None, typer.Option(help="0 takes any free port. [default: 8000]")]
DataDir = Annotated[Path | None, typer.Option(help="Where data is kept. [default: assayd-data]")]
Workers = Annotated[
    int | None, typer.Option(help="Jobs to run at once. [default: one per core, at most 4]")
]


@main.callback()
def _collect_garbage_seldom() -> None:
    # At the default rate, the collector spends seconds rescanning imports and large bodies.
    gc.set_threshold(100_000)


@main.command()
def serve(
    host: Host = None, port: Port = None, data_dir: DataDir = None, workers: Workers = None
) -> None:
    """Start the API and its workers. With --workers 0, the API alone."""
    with _plain_errors():
        settings = _settings(host=host, port=port, data_dir=data_dir, workers=workers)
        from app import server

        server.serve(settings, lambda url: typer.echo(f"Serving on {url}; see {url}/docs"))


@main.command()
def worker(data_dir: DataDir = None, workers: Workers = None) -> None:
    """Start workers alone, on the same database as an API."""
    with _plain_errors():
        settings = _settings(data_dir=data_dir, workers=workers)
        from app import server

        server.work(settings, lambda: typer.echo(f"Running {settings.workers} job(s) at a time"))


@main.command()
def demo(port: Port = None) -> None:
    """Calibrate and predict on simulated spectra, and keep serving. Nothing is kept."""
    with _plain_errors():
        settings = _settings(port=port)
        from app.demo.run import run_demo

        run_demo(settings.port)


def _settings(**options: object) -> "Settings":
    from pydantic import ValidationError

    from app.settings import Settings

    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise CannotStart("invalid_settings", f"Invalid setting {'; '.join(faults)}.") from None


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except AssaydError as error:
        typer.echo(f"assayd: {error.detail}", err=True)
        raise typer.Exit(1) from None
