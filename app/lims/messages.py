"""What a delivery holds for its destination, and what it must hold back."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.lims import senaite
from app.lims.mapping import mapped
from app.lims.standing import as_delivered
from app.schemas.deliveries import DestinationSettings, Folder, HeldBack, SenaiteLayout
from app.schemas.resources import Result


@dataclass(frozen=True)
class Sorted:
    to_send: list[Result]
    held_back: list[HeldBack]


def sort_out(results: Sequence[Result], destination: DestinationSettings) -> Sorted:
    found = Sorted([], [])
    for result in results:
        outgoing = mapped(as_delivered(result), destination.analytes.get(result.analyte))
        if reason := _objection(result, outgoing, destination):
            about = {"sample_id": result.sample_id, "analyte": result.analyte}
            found.held_back.append(HeldBack(result_id=result.id, reason=reason, **about))
        elif outgoing:
            found.to_send.append(outgoing)
    return found


def _objection(
    result: Result, outgoing: Result | None, destination: DestinationSettings
) -> str | None:
    if result.superseded_by:
        return f"It has been superseded by {result.superseded_by}."
    if outgoing is None:
        wanted = destination.analytes[result.analyte].unit
        return f"Its unit, {result.unit or 'not stated'}, does not convert exactly to {wanted}."
    taken = {mapping.keyword for mapping in destination.analytes.values()}
    if result.analyte in taken and result.analyte not in destination.analytes:
        return "Its name is the keyword of another analyte. Map it to its own."
    target = destination.target
    if isinstance(target, Folder) and isinstance(target.layout, SenaiteLayout):
        return senaite.objection(outgoing)
    return None
