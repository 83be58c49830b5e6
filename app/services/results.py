"""Reading stored results."""

from collections.abc import Sequence
from functools import partial

import sqlalchemy as sa

from app.db import tables
from app.db.engine import in_batches
from app.db.tables import results
from app.lims import feed, flat_csv
from app.lims.standing import RESULTS, as_delivered, documents_where, results_where, to_result
from app.schemas.parts import part
from app.schemas.prediction_reports import EarlierResult
from app.schemas.queries import FeedQuery, ResultQuery
from app.schemas.records import Page
from app.schemas.resources import FeedPage, Result
from app.schemas.samples import SampleInfo
from app.services.access import Caller
from app.services.calibrations import is_version_of
from app.services.records import Fields, equal, find, page

_FEW = 1000  # results, which are quicker to read through than to find by their dates


def read(caller: Caller, connection: sa.Connection, result_id: str) -> Result:
    row = find(
        connection, RESULTS.where(*caller.own(results), *_delivered(caller)), "result", result_id
    )
    return _as_seen_by(caller, row)


def search(caller: Caller, connection: sa.Connection, query: ResultQuery) -> Page[Result]:
    indexed = [
        is_version_of(results.c.calibration_id, query.calibration),
        *equal(results, query, "sample_id", "verdict"),
        *caller.own(results),
    ]
    has_dates = query.created_after or query.created_before
    if by_date := bool(has_dates) and not _are_few(connection, indexed):
        indexed = [each.is_(True) for each in indexed]  # or SQLite would sort all that they find
    rows = RESULTS.where(*indexed, *equal(results, query, "analyte"), *_delivered(caller))
    return page(connection, results, rows, query, partial(_as_seen_by, caller), by_date=by_date)


def read_feed(connection: sa.Connection, query: FeedQuery) -> FeedPage:
    return feed.read(connection, query.cursor, query.limit)


def feed_as_csv(found: FeedPage, query: FeedQuery) -> str:
    return flat_csv.as_csv(found.items, query.layout())


def of_prediction(connection: sa.Connection, prediction_id: str) -> list[str]:
    return documents_where(connection, results.c.prediction_id == prediction_id)


def of_spike_parents(
    connection: sa.Connection, caller: Caller, calibration_id: str, samples: Sequence[SampleInfo]
) -> list[EarlierResult]:
    """The latest result for each analyte of each `spike.of` that is not among the samples."""
    parents = sorted({s.spike.of for s in samples if s.spike} - {s.id for s in samples})
    found = []
    for batch in in_batches(parents):
        latest = (
            sa.select(sa.func.max(results.c.position))
            .where(results.c.sample_id.in_(batch))
            .where(results.c.calibration_id == calibration_id, *caller.own(results))
            .group_by(results.c.sample_id, results.c.analyte)
            .correlate(None)
        )
        found += results_where(connection, results.c.position.in_(latest))
    return [part(result, EarlierResult) for result in found]


def _are_few(connection: sa.Connection, conditions: list[sa.ColumnElement[bool]]) -> bool:
    beyond = sa.select(results.c.position).where(*conditions).offset(_FEW).limit(1)
    return connection.scalar(beyond) is None


def _delivered(caller: Caller) -> list[sa.ColumnElement[bool]]:
    """A LIMS finds by searching only what the feed has given it."""
    is_fed = sa.exists().where(tables.feed.c.result_id == results.c.id)
    return [is_fed] if caller.role == "lims_reader" else []


def _as_seen_by(caller: Caller, row: Fields) -> Result:
    return as_delivered(to_result(row)) if caller.role == "lims_reader" else to_result(row)
