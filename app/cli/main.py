"""The `assayd` command. Each subcommand imports what it needs, so that `--help` is quick."""

import gc
from typing import Annotated

import typer

from app.cli import administering, analysing, serving, versions, watching

GC_THRESHOLD = 100_000

main = typer.Typer(
    help="Concentrations and recoveries from EEM fluorescence and NIR spectra, over HTTP. "
    "The service's options are also environment variables: --data-dir is ASSAYD_DATA_DIR. "
    "Commands that call the service take ASSAYD_URL and ASSAYD_KEY.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

main.add_typer(serving.commands)
main.add_typer(analysing.commands)
main.add_typer(versions.commands)
main.add_typer(watching.commands)
main.add_typer(administering.commands)


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from app.version import VERSION

        typer.echo(f"assayd {VERSION}")
        raise typer.Exit


@main.callback()
def _start(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the release, and exit.")
    ] = False,
) -> None:
    # At the default rate, the collector spends seconds rescanning imports and large bodies.
    gc.set_threshold(GC_THRESHOLD)
