"""Validating a stored calibration on samples of known concentration."""

from functools import partial

import sqlalchemy as sa

from app.analysis.validation.run import check
from app.db import tables
from app.db.tables import validations
from app.schemas.base import Schema
from app.schemas.identifiers import new_id
from app.schemas.queries import UseQuery
from app.schemas.records import Page
from app.schemas.resources import ValidationItem, ValidationRun
from app.services import calibrations, datasets, jobs
from app.services.idempotency import Call
from app.services.records import equal, find, page

_WHOLE = calibrations.uses(validations, validations.c.report)
_ITEMS = calibrations.uses(validations, validations.c.overview)


def create(call: Call, ref: str, source: datasets.Source) -> ValidationRun:
    def act(connection: sa.Connection) -> ValidationRun:
        use = calibrations.choose(connection, ref).use
        check(call.backend.model(use.calibration.id), datasets.read_spectra(connection, source))
        dataset_id = datasets.store(connection, call.caller, source)
        job = jobs.new_job(call, "validation", new_id("val"), dataset_id, Schema())
        row = jobs.submit(call, connection, job) | {
            "calibration_id": use.calibration.id,
            "calibration_state": use.calibration_state,
            "overview": "{}",
            "report": "{}",
        }
        connection.execute(validations.insert(), row)
        return read(connection, row["id"])

    return call.once([datasets.content_of(source)], act=act, read=read)


def read(connection: sa.Connection, validation_id: str) -> ValidationRun:
    return calibrations.build_use(
        ValidationRun, find(connection, _WHOLE, "validation", validation_id)
    )


def search(connection: sa.Connection, query: UseQuery) -> Page[ValidationItem]:
    rows = _ITEMS.where(
        calibrations.is_version_of(validations.c.calibration_id, query.calibration),
        *equal(tables.jobs, query, "status"),
    )
    to_item = partial(calibrations.build_use, ValidationItem)
    return page(connection, validations, rows, query, to_item)
