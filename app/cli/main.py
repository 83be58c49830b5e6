"""The `assayd` command. Each subcommand imports what it needs, so that `--help` is quick."""

import gc

import typer

from app.cli import administering, analysing, serving, versions, watching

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


@main.callback()
def _collect_garbage_seldom() -> None:
    # At the default rate, the collector spends seconds rescanning imports and large bodies.
    gc.set_threshold(100_000)
