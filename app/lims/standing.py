"""Reading stored results, with what has happened to them since."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import sqlalchemy as sa

from app.db.tables import predictions, reference_values, results
from app.schemas.documents import merged
from app.schemas.drift import AttachedReference
from app.schemas.resources import Result, RunDelivery, Standing

_successors = results.alias("successors")
RESULTS = sa.select(
    results.c.id,
    results.c.document,
    sa.select(predictions.c.delivery)
    .where(predictions.c.id == results.c.prediction_id)
    .correlate(results)
    .label("delivery"),
    sa.select(sa.func.min(_successors.c.id))
    .where(_successors.c.supersedes == results.c.id)
    .label("superseded_by"),
    sa.select(reference_values.c.document)
    .where(reference_values.c.result_id == results.c.id)
    .order_by(reference_values.c.position.desc())
    .limit(1)
    .correlate(results)
    .label("reference"),
)


def with_standing(
    document: str,
    delivery: RunDelivery,
    superseded_by: str | None = None,
    reference: str | None = None,
) -> str:
    """A `Result` as JSON, from its stored document."""
    return merged(document, _standing(delivery == "held", superseded_by, reference))


def to_result(row: Mapping[Any, Any]) -> Result:
    return Result.model_validate_json(_as_json(row))


def documents_where(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[str]:
    """Oldest first."""
    rows = connection.execute(RESULTS.where(*conditions).order_by(results.c.position))
    return [_as_json(row) for row in rows.mappings()]


def results_where(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Result]:
    return [Result.model_validate_json(each) for each in documents_where(connection, *conditions)]


def as_delivered(result: Result) -> Result:
    """No LIMS gets the numbers that a rejected result keeps for diagnosis, or hears of a result
    that it never had."""
    changes: dict[str, object] = {}
    if result.verdict == "rejected":
        changes = dict.fromkeys(("estimate", "standard_error", "interval", "lod", "loq"))
        changes["diagnostics"] = {}
    if earlier := result.supersedes:
        had = earlier.delivered
        changes["supersedes"] = had and earlier.model_copy(update={"result_id": had.result_id})
    return result.model_copy(update=changes) if changes else result


def _as_json(row: Mapping[Any, Any]) -> str:
    return with_standing(row["document"], row["delivery"], row["superseded_by"], row["reference"])


@lru_cache(16)
def _standing(held: bool, superseded_by: str | None, reference: str | None) -> str:
    attached = AttachedReference.model_validate_json(reference) if reference else None
    return Standing(held=held, superseded_by=superseded_by, reference=attached).model_dump_json()
