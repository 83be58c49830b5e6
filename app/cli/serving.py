"""The commands that run the service."""

from pathlib import Path
from typing import Annotated

import typer

from app.cli.common import DataDir, plain_errors, settings_from
from app.errors import CannotStart

commands = typer.Typer()

Host = Annotated[str | None, typer.Option(help="Where to listen. [default: 127.0.0.1]")]
Port = Annotated[int | None, typer.Option(help="0 takes any free port. [default: 8000]")]
Workers = Annotated[
    int | None, typer.Option(help="Jobs to run at once. [default: one per core, at most 4]")
]


@commands.command()
def serve(
    host: Host = None, port: Port = None, data_dir: DataDir = None, workers: Workers = None
) -> None:
    """Start the API, the console and workers. With --workers 0, the API alone."""
    with plain_errors():
        settings = settings_from(host=host, port=port, data_dir=data_dir, workers=workers)
        from app import server

        server.serve(settings, lambda url: typer.echo(f"Serving on {url}; the API is at /docs"))


@commands.command()
def worker(data_dir: DataDir = None, workers: Workers = None) -> None:
    """Start workers alone, on the same database as an API."""
    with plain_errors():
        settings = settings_from(data_dir=data_dir, workers=workers)
        from app import server

        server.work(settings, lambda: typer.echo(f"Running {settings.workers} job(s) at a time"))


@commands.command()
def demo(port: Port = None) -> None:
    """Run a tour on simulated spectra, and keep serving. Nothing is kept."""
    with plain_errors():
        settings = settings_from(port=port)
        from app.demo.run import run_demo

        run_demo(settings.port)


@commands.command()
def examples(folder: Path) -> None:
    """Write the manual's example files into a new folder."""
    from app.demo.example_files import write_examples

    with plain_errors():
        try:
            folder.mkdir(parents=True)
        except OSError as error:
            raise CannotStart(
                "folder_unusable", f"Cannot make {folder}: {error.strerror}."
            ) from None
    write_examples(folder)
    typer.echo(f"Wrote simulated spectra to {folder}")
