"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from app.errors import AssaydError, CannotStart

if TYPE_CHECKING:
    from app.settings import Settings

DataDir = Annotated[Path | None, typer.Option(help="Where data is kept. [default: assayd-data]")]


def settings_from(**options: object) -> "Settings":
    from pydantic import ValidationError

    from app.settings import Settings

    given = {name: value for name, value in options.items() if value is not None}
    try:
        return Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        faults = (f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())
        raise CannotStart("invalid_settings", f"Invalid setting {'; '.join(faults)}.") from None


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except AssaydError as error:
        typer.echo(f"assayd: {error.detail}", err=True)
        raise typer.Exit(1) from None
