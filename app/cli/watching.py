"""The command that watches an instrument's folder."""

import signal
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from app.cli import remote

commands = typer.Typer()


@commands.command()
def watch(
    folder: Annotated[Path, typer.Argument(help="Where the instrument writes.")],
    calibration: remote.CalibrationName,
    pattern: Annotated[
        list[str] | None, typer.Option(help="As in --pattern=*.csv. May be repeated.")
    ] = None,
    recursive: Annotated[bool, typer.Option("--recursive", help="Its subfolders too.")] = False,
    since: Annotated[
        datetime | None,
        typer.Option(metavar="DATE", help="Leave out files last written before this local time."),
    ] = None,
    settle: Annotated[
        float, typer.Option(min=0.1, max=86_400, help="Seconds that a file must stay unchanged.")
    ] = 5.0,
    once: Annotated[bool, typer.Option("--once", help="Post what is there, and exit.")] = False,
    fields: remote.Fields = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON per event.")
    ] = False,
    url: remote.Url = None,
    key: remote.Key = None,
) -> None:
    """Quantify each file that appears in a folder, once.

    The result or the error is put beside the file. The file itself is only read.
    """
    from app.cli.watch_log import WatchLog
    from app.client.connection import Connection
    from app.client.errors import ServiceError
    from app.client.watching.folder import Folder
    from app.client.watching.watcher import Watcher

    watched = Folder(folder.absolute(), pattern or (), recursive, since)
    log, form = WatchLog(watched.path, as_json), remote.form_fields(fields)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with remote.reporting_errors(as_json), closing(Connection(url, key, patience=0)) as connection:
        watcher = Watcher(connection, watched, calibration, form, log, settle)
        if once:
            watcher.run(once=True)
            raise typer.Exit(log.exit_code)
        with suppress(KeyboardInterrupt):
            log.started(calibration, connection.url)
            try:  # so that a wrong address or key shows now, and not at the first sample
                connection.get("predictions", limit=1)
            except ServiceError as error:
                log.waiting(watched.path, error)
            watcher.run()
