"""Reading stored results, with what has happened to them since."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from app.db.tables import predictions, reference_values, results
from app.schemas.drift import AttachedReference
from app.schemas.resources import Result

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


def to_result(row: Mapping[Any, Any]) -> Result:
    result = Result.model_validate_json(row["document"])
    standing = {
        "held": row["delivery"] == "held",
        "superseded_by": row["superseded_by"],
        "reference": row["reference"] and AttachedReference.model_validate_json(row["reference"]),
    }
    return result.model_copy(update=standing) if any(standing.values()) else result


def results_where(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Result]:
    """Oldest first."""
    rows = connection.execute(RESULTS.where(*conditions).order_by(results.c.position))
    return [to_result(row) for row in rows.mappings()]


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
