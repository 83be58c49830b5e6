"""A run's results a page at a time, so that a page of a large run costs what a small one does."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.db.tables import results
from app.lims.standing import results_where
from app.schemas.prediction_reports import Verdict
from app.schemas.resources import PredictionItem, Result
from app.services import predictions
from app.services.access import Caller


@dataclass(frozen=True)
class RunPage:
    run: PredictionItem
    counts: dict[str, int]
    """Of all its results, by verdict."""
    results: list[Result]


def read(
    caller: Caller,
    connection: sa.Connection,
    prediction_id: str,
    *,
    verdict: Verdict | None,
    rows: slice,
) -> RunPage:
    run = predictions.read_item(caller, connection, prediction_id)
    own = results.c.prediction_id == prediction_id
    by_verdict = sa.select(results.c.verdict, sa.func.count()).where(own).group_by("verdict")
    wanted = sa.select(results.c.position).where(own).order_by(results.c.position).correlate(None)
    wanted = wanted.filter_by(verdict=verdict) if verdict else wanted
    shown = results_where(connection, results.c.position.in_(wanted.slice(rows.start, rows.stop)))
    return RunPage(run, dict(connection.execute(by_verdict).all()), shown)
