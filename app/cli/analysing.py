"""The commands that send files to a running service."""

import json
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import remote
from app.cli.remote import calling, files_from, present, progress_bar

if TYPE_CHECKING:
    from app.client import Files

commands = typer.Typer()

Method = Annotated[
    str | None, typer.Option("--method", "-m", help="A name, or JSON with its options.")
]
Components = Annotated[int | None, typer.Option(min=1, help="[default: chosen from the data]")]
Preprocessing = Annotated[str | None, typer.Option(help="Steps with commas between, or JSON.")]


@commands.command()
def preview(
    paths: remote.Paths,
    references: remote.References = None,
    fields: remote.Fields = None,
    as_json: remote.AsJson = False,
    url: remote.Url = None,
    key: remote.Key = None,
    patience: remote.Patience = remote.PATIENCE,
) -> None:
    """Show what is understood of files. Nothing is stored."""
    from app.cli.models_view import show_preview

    with calling(url, key, as_json, patience) as client:
        seen = client.preview(files_from(paths, references, fields))
    present(seen, show_preview, as_json)


@commands.command()
def calibrate(
    paths: remote.Paths,
    name: Annotated[str, typer.Option("--name", "-n", help="A known name gets its next version.")],
    references: remote.References = None,
    method: Method = None,
    components: Components = None,
    preprocessing: Preprocessing = None,
    approve: Annotated[bool, typer.Option("--approve", help="Put it to use once fitted.")] = False,
    fields: remote.Fields = None,
    as_json: remote.AsJson = False,
    url: remote.Url = None,
    key: remote.Key = None,
    patience: remote.Patience = remote.PATIENCE,
    timeout: remote.Timeout = None,
    idempotency_key: remote.IdempotencyKey = None,
) -> None:
    """Fit a calibration to files of standards."""
    from app.cli.models_view import show_calibration

    files, chosen = _treated(paths, references, fields, preprocessing), _method(method, components)
    with calling(url, key, as_json, patience, timeout) as client, progress_bar() as bar:
        fitted = client.calibrate(
            name,
            files,
            method=chosen,
            approve=approve,
            progress=bar,
            idempotency_key=idempotency_key,
        )
    present(fitted, show_calibration, as_json)


@commands.command()
def predict(
    paths: remote.Paths,
    calibration: remote.CalibrationName,
    references: remote.References = None,
    fields: remote.Fields = None,
    as_json: remote.AsJson = False,
    url: remote.Url = None,
    key: remote.Key = None,
    patience: remote.Patience = remote.PATIENCE,
    timeout: remote.Timeout = None,
    idempotency_key: remote.IdempotencyKey = None,
) -> None:
    """Quantify the samples in files, as one run.

    Exits with 3 if any result is rejected or held.
    """
    from app.cli.results_view import is_reportable, show_prediction
    from app.client.connection import Connection, segment

    files = files_from(paths, references, fields)
    with (
        remote.reporting_errors(as_json),
        closing(Connection(url, key, patience)) as connection,
        progress_bar() as bar,
    ):
        path = f"calibrations/{segment(calibration)}/predictions"
        run = connection.compute(path, files.body({}), idempotency_key, bar, timeout)
    (remote.print_json if as_json else show_prediction)(run)
    if not is_reportable(run):
        raise typer.Exit(remote.Exit.NOT_REPORTABLE)


@commands.command()
def decompose(
    paths: remote.Paths,
    references: remote.References = None,
    method: Method = None,
    components: Components = None,
    preprocessing: Preprocessing = None,
    fields: remote.Fields = None,
    as_json: remote.AsJson = False,
    url: remote.Url = None,
    key: remote.Key = None,
    patience: remote.Patience = remote.PATIENCE,
    timeout: remote.Timeout = None,
    idempotency_key: remote.IdempotencyKey = None,
) -> None:
    """Resolve files of spectra into components.

    The method is parafac unless another is named. Exits with 3 if the fit did not converge.
    """
    from app.cli.models_view import show_decomposition

    files = _treated(paths, references, fields, preprocessing)
    chosen = _method(method or ("parafac" if components else None), components)
    with calling(url, key, as_json, patience, timeout) as client, progress_bar() as bar:
        found = client.decompose(
            files, method=chosen, progress=bar, idempotency_key=idempotency_key
        )
    present(found, show_decomposition, as_json)
    if found.converged is False:
        raise typer.Exit(remote.Exit.NOT_REPORTABLE)


def _treated(
    paths: list[Path], references: Path | None, fields: list[str] | None, steps: str | None
) -> "Files":
    asked = [f"preprocessing={' '.join(steps.split())}"] if steps else []
    return files_from(paths, references, [*(fields or []), *asked])


def _method(text: str | None, components: int | None) -> dict[str, Any] | None:
    if text is None:
        if components:
            raise typer.BadParameter("Name the --method too.", param_hint="--components")
        return None
    try:
        method = json.loads(text) if text.lstrip().startswith("{") else {"name": text}
    except ValueError as error:
        raise typer.BadParameter(f"It is not valid JSON: {error}.", param_hint="--method") from None
    return method | ({"components": components} if components else {})
