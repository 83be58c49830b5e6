"""Storing and reading spectra."""

from functools import partial

import sqlalchemy as sa

from app.db.arrays import decode_array, encode_array
from app.db.tables import datasets, now
from app.schemas.identifiers import new_id
from app.schemas.queries import PageQuery
from app.schemas.requests import DataSource
from app.schemas.resources import Dataset, Page
from app.schemas.spectra import describe, to_set
from app.schemas.spectra_set import SpectraHeader, SpectraSet
from app.services.backend import Backend
from app.services.idempotency import IdempotencyKey, once
from app.services.records import build, find, page

Source = SpectraSet | str
"""Spectra that came with a request, or the id of a dataset."""

_OVERVIEWS = sa.select(datasets.c.id, datasets.c.overview.label("document"))


def create(backend: Backend, spectra: SpectraSet, key: IdempotencyKey | None) -> Dataset:
    return once(backend.engine, key, [spectra], act=partial(_insert, spectra=spectra), read=read)


def read(connection: sa.Connection, dataset_id: str) -> Dataset:
    return build(Dataset, find(connection, _OVERVIEWS, "dataset", dataset_id))


def search(connection: sa.Connection, query: PageQuery) -> Page[Dataset]:
    return page(connection, datasets, _OVERVIEWS, query, partial(build, Dataset))


def source_of(request: DataSource) -> Source:
    return to_set(request.spectra) if request.spectra else str(request.dataset_id)


def store(connection: sa.Connection, source: Source) -> str:
    """The id of the dataset, which is made now if the spectra came with the request."""
    found = read(connection, source) if isinstance(source, str) else _insert(connection, source)
    return found.id


def read_header(connection: sa.Connection, source: Source) -> SpectraHeader:
    if not isinstance(source, str):
        return source.header
    row = find(connection, sa.select(datasets.c.id, datasets.c.header), "dataset", source)
    return SpectraHeader.model_validate_json(row["header"])


def read_spectra(connection: sa.Connection, source: Source) -> SpectraSet:
    if not isinstance(source, str):
        return source
    row = find(connection, sa.select(datasets.c.id, datasets.c.array), "dataset", source)
    return SpectraSet(read_header(connection, source), decode_array(row["array"]))


def _insert(connection: sa.Connection, spectra: SpectraSet) -> Dataset:
    header = spectra.header
    known = (name for s in header.samples for name, c in s.concentrations.items() if c is not None)
    dataset = Dataset(
        id=new_id("dat"),
        created_at=now(),
        kind=header.grid.kind,
        sample_count=len(header.samples),
        shape=list(header.grid.shape),
        analytes=list(dict.fromkeys(known)),
        **vars(describe(header)),
    )
    row = {
        "id": dataset.id,
        "created_at": dataset.created_at,
        "overview": dataset.model_dump_json(),
        "header": header.model_dump_json(),
        "array": encode_array(spectra.values),
    }
    connection.execute(datasets.insert(), row)
    return dataset
