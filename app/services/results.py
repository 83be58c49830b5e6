"""Reading stored results."""

from collections.abc import Sequence

import sqlalchemy as sa

from app.db.tables import results
from app.schemas.parts import part
from app.schemas.prediction_reports import EarlierResult
from app.schemas.queries import ResultQuery
from app.schemas.resources import Page, Result
from app.schemas.samples import SampleInfo
from app.services.calibrations import is_version_of
from app.services.records import Fields, equal, find, page

_RESULTS = sa.select(results.c.id, results.c.document)
_IDS_PER_QUERY = 1000  # both databases limit the parameters of a statement


def read(connection: sa.Connection, result_id: str) -> Result:
    return _result(find(connection, _RESULTS, "result", result_id))


def search(connection: sa.Connection, query: ResultQuery) -> Page[Result]:
    rows = _RESULTS.where(
        is_version_of(results.c.calibration_id, query.calibration),
        *equal(results, query, "sample_id", "analyte", "verdict"),
    )
    return page(connection, results, rows, query, _result)


def of_prediction(connection: sa.Connection, prediction_id: str) -> list[Result]:
    return _in_order(connection, results.c.prediction_id == prediction_id)


def of_spike_parents(
    connection: sa.Connection, calibration_id: str, samples: Sequence[SampleInfo]
) -> list[EarlierResult]:
    """The latest result for each analyte of each `spike.of` that is not among the samples."""
    parents = sorted({s.spike.of for s in samples if s.spike} - {s.id for s in samples})
    found = []
    for start in range(0, len(parents), _IDS_PER_QUERY):
        latest = (
            sa.select(sa.func.max(results.c.position))
            .where(results.c.sample_id.in_(parents[start : start + _IDS_PER_QUERY]))
            .where(results.c.calibration_id == calibration_id)
            .group_by(results.c.sample_id, results.c.analyte)
            .correlate(None)
        )
        found += _in_order(connection, results.c.position.in_(latest))
    return [part(result, EarlierResult) for result in found]


def _in_order(connection: sa.Connection, which: sa.ColumnElement[bool]) -> list[Result]:
    rows = connection.execute(_RESULTS.where(which).order_by(results.c.position))
    return [_result(row) for row in rows.mappings()]


def _result(row: Fields) -> Result:
    return Result.model_validate_json(row["document"])
