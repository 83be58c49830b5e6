"""Resolving spectra without a calibration."""

from functools import partial

import sqlalchemy as sa

from app.db import tables
from app.db.tables import decompositions
from app.schemas.identifiers import new_id
from app.schemas.multiway_methods import Parafac
from app.schemas.queries import StatusQuery
from app.schemas.records import Page
from app.schemas.requests import DecompositionOptions
from app.schemas.resources import Decomposition, DecompositionItem
from app.schemas.series_methods import McrAls
from app.schemas.specifications import DecompositionSpecification
from app.services import datasets, jobs
from app.services.idempotency import Call
from app.services.records import build, equal, find, page

_WHOLE = jobs.with_job(decompositions, decompositions.c.report.label("document"))
_ITEMS = jobs.with_job(decompositions, decompositions.c.overview.label("document"))


def create(call: Call, source: datasets.Source, options: DecompositionOptions) -> Decomposition:
    def act(connection: sa.Connection) -> Decomposition:
        is_one_way = datasets.kind_of(connection, source) == "spectrum"
        method = options.method or (McrAls() if is_one_way else Parafac())
        specification = DecompositionSpecification(**vars(options) | {"method": method})
        dataset_id = datasets.store(connection, call.caller, source)
        job = jobs.new_job(call, "decomposition", new_id("dec"), dataset_id, specification)
        row = jobs.submit(call, connection, job)
        asked = job["specification"]
        connection.execute(decompositions.insert(), row | {"overview": asked, "report": asked})
        return read(connection, row["id"])

    return call.once([datasets.content_of(source), options], act=act, read=read)


def read(connection: sa.Connection, decomposition_id: str) -> Decomposition:
    return build(Decomposition, find(connection, _WHOLE, "decomposition", decomposition_id))


def search(connection: sa.Connection, query: StatusQuery) -> Page[DecompositionItem]:
    rows = _ITEMS.where(*equal(tables.jobs, query, "status"))
    return page(connection, decompositions, rows, query, partial(build, DecompositionItem))
