"""A run's results a page at a time, so that a page of a large run costs what a small one does."""

from dataclasses import dataclass

import sqlalchemy as sa

from app.db import tables
from app.db.tables import predictions, results
from app.lims.standing import results_where
from app.schemas.prediction_reports import Verdict
from app.schemas.resources import PredictionItem, Result
from app.services import calibrations
from app.services.access import Caller
from app.services.records import find

_RUNS = calibrations.uses(predictions, predictions.c.overview).add_columns(
    *predictions.c["delivery", "release"]
)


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
    row = find(connection, _RUNS.where(*caller.own(tables.jobs)), "prediction", prediction_id)
    run, own = calibrations.build_use(PredictionItem, row), results.c.prediction_id == prediction_id
    by_verdict = sa.select(results.c.verdict, sa.func.count()).where(own).group_by("verdict")
    wanted = sa.select(results.c.position).where(own).order_by(results.c.position).correlate(None)
    wanted = wanted.filter_by(verdict=verdict) if verdict else wanted
    shown = results_where(connection, results.c.position.in_(wanted.slice(rows.start, rows.stop)))
    return RunPage(run, dict(connection.execute(by_verdict).all()), shown)
