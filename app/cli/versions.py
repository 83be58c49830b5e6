"""The command that finds and approves calibrations."""

from enum import StrEnum
from typing import Annotated

import typer

from app.cli import remote
from app.cli.remote import calling, present, print_json

commands = typer.Typer()


class Action(StrEnum):
    LIST = "list"
    SHOW = "show"
    APPROVE = "approve"


@commands.command()
def calibrations(
    action: Annotated[Action, typer.Argument(metavar="list|show|approve")] = Action.LIST,
    name: Annotated[str | None, typer.Argument(metavar="NAME_OR_ID")] = None,
    version: Annotated[int | None, typer.Option(help="Of the name, to show or approve.")] = None,
    reason: Annotated[str | None, typer.Option(help="For the audit trail of an approval.")] = None,
    state: Annotated[str | None, typer.Option(help="List draft, approved or retired ones.")] = None,
    analyte: Annotated[str | None, typer.Option(help="List those for this analyte.")] = None,
    as_json: remote.AsJson = False,
    url: remote.Url = None,
    key: remote.Key = None,
    patience: remote.Patience = remote.PATIENCE,
) -> None:
    """List calibrations, or show or approve one."""
    from app.cli.models_view import show_calibration, show_calibrations
    from app.schemas.identifiers import is_id

    if action is Action.LIST:
        with calling(url, key, as_json, patience) as client:
            found = client.calibrations(name=name, state=state, analyte=analyte)
            items = [item for item in found if version in (None, item.version)]
        if as_json:
            print_json({"items": [item.model_dump(mode="json") for item in items]})
        else:
            show_calibrations(items)
        return
    # "The latest" could be a colleague's, made since the one that was reviewed.
    if name is None or (action is Action.APPROVE and version is None and not is_id(name)):
        raise typer.BadParameter(f"Give the id to {action}, or a name and its --version.")
    with calling(url, key, as_json, patience) as client:
        one = client.calibration(name, version)
        if action is Action.APPROVE:
            one = client.approve(one, reason)
    present(one, show_calibration, as_json)
