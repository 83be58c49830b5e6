"""What a delivery holds for its destination, and what it must hold back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import get_args

from app.lims import senaite
from app.lims.mapping import mapped
from app.lims.standing import as_delivered
from app.schemas.deliveries import (
    Column,
    CsvLayout,
    DestinationSettings,
    Folder,
    HeldBack,
    SenaiteLayout,
)
from app.schemas.resources import Result


@dataclass(frozen=True)
class Sorted:
    to_send: list[Result]
    held_back: list[HeldBack]


def sort_out(results: Sequence[Result], destination: DestinationSettings) -> Sorted:
    found, columns = Sorted([], []), _columns(destination)
    for result in map(as_delivered, results):
        if result.superseded_by and "superseded_by" not in columns:
            continue
        outgoing = mapped(result, destination.analytes.get(result.analyte))
        reason = _unmapped(result, outgoing, destination) or _loss(result, columns)
        if outgoing and not reason and _is_senaite(destination):
            reason = senaite.objection(outgoing)
        if reason:
            about = {"sample_id": result.sample_id, "analyte": result.analyte}
            found.held_back.append(HeldBack(result_id=result.id, reason=reason, **about))
        elif outgoing:
            found.to_send.append(outgoing)
    return found


def _columns(destination: DestinationSettings) -> Collection[Column]:
    if _is_senaite(destination):
        return "sample_id", "analyte", "reported"
    layout = destination.target.layout if isinstance(destination.target, Folder) else None
    return (isinstance(layout, CsvLayout) and layout.columns) or get_args(Column)


def _is_senaite(destination: DestinationSettings) -> bool:
    target = destination.target
    return isinstance(target, Folder) and isinstance(target.layout, SenaiteLayout)


def _unmapped(
    result: Result, outgoing: Result | None, destination: DestinationSettings
) -> str | None:
    """A misspelt name in the mapping must not let a value through in the wrong unit."""
    if destination.analytes and result.analyte not in destination.analytes:
        return f"The destination's `analytes` do not list '{result.analyte}'."
    if outgoing is None:
        wanted = destination.analytes[result.analyte].unit
        return f"Its unit, {result.unit or 'not stated'}, does not convert exactly to {wanted}."
    return None


def _loss(result: Result, columns: Collection[Column]) -> str | None:
    """What a layout would hide about a result."""
    # A run with this warning is sent only once someone has released it.
    doubts = [reason.code for reason in result.reasons if reason.code != "qc_failed"]
    earlier = result.supersedes and result.supersedes.delivered
    if result.qualifier != "=" and "qualifier" not in columns:
        return f"The layout cannot show its qualifier, {result.qualifier}."
    if doubts and "verdict" not in columns:
        return f"The layout cannot show its verdict, {result.verdict}: {', '.join(doubts)}."
    if earlier and earlier.has_value and not {"result_id", "supersedes"} <= set(columns):
        return f"The layout cannot show that it corrects {earlier.result_id}. Retract that one."
    return None
