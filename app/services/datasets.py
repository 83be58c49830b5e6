"""Storing and reading spectra, and the files that they came in."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from app.db import audit
from app.db.arrays import decode_array, encode_array
from app.db.engine import expect_bytes
from app.db.prepared import PreparedInsert
from app.db.tables import datasets, files, now
from app.errors import NotFound
from app.readers.upload import UploadedFile, read_upload
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.queries import PageQuery
from app.schemas.records import Page
from app.schemas.requests import DataSource
from app.schemas.resources import (
    Dataset,
    DatasetItem,
    DatasetPreview,
    StoredFile,
)
from app.schemas.spectra import describe
from app.schemas.spectra_set import Kind, SpectraHeader, SpectraSet
from app.schemas.stacking import to_set
from app.schemas.uploads import FileReading, ReadingHints
from app.services.access import Caller
from app.services.idempotency import Call
from app.services.records import build, find, page

_INSERT = PreparedInsert(datasets)
_OVERVIEWS = sa.select(datasets.c.id, datasets.c.overview.label("document"))


@dataclass(frozen=True)
class NewDataset:
    spectra: SpectraSet
    originals: Sequence[UploadedFile] = ()
    readings: list[FileReading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Source = NewDataset | str
"""Spectra that came with a request, or the id of a dataset."""


def source_of(request: DataSource) -> Source:
    return NewDataset(to_set(request.spectra)) if request.spectra else str(request.dataset_id)


def from_files(
    uploaded: Sequence[UploadedFile], references: UploadedFile | None, hints: ReadingHints
) -> NewDataset:
    reading = read_upload(uploaded, references, hints)
    originals = [*uploaded, references] if references else uploaded
    return NewDataset(reading.spectra, originals, reading.files, reading.notes)


def content_of(source: Source) -> SpectraSet | str:
    """What tells one request's data from another's."""
    return source if isinstance(source, str) else source.spectra


def preview(new: NewDataset) -> DatasetPreview:
    header = new.spectra.header
    return DatasetPreview(
        **_description(new),
        axes=header.grid.axes,
        samples=header.samples,
        readings=new.readings,
    )


def create(call: Call, new: NewDataset) -> Dataset:
    def act(connection: sa.Connection) -> Dataset:
        dataset = _insert(connection, call.caller, new)
        audit.record(connection, call.caller.name, "dataset.created", dataset.id)
        return dataset

    return call.once([new.spectra], act=act, read=read)


def read(connection: sa.Connection, dataset_id: str) -> Dataset:
    return build(Dataset, find(connection, _OVERVIEWS, "dataset", dataset_id))


def search(connection: sa.Connection, query: PageQuery) -> Page[DatasetItem]:
    return page(
        connection, datasets, _OVERVIEWS, query, lambda row: part(build(Dataset, row), DatasetItem)
    )


def read_file(connection: sa.Connection, dataset_id: str, number: int) -> UploadedFile:
    if number not in (each.number for each in read(connection, dataset_id).files):
        raise NotFound("file_not_found", f"The dataset has no file {number}; see its `files`.")
    this = sa.select(*files.c["name", "content"]).filter_by(dataset_id=dataset_id, number=number)
    return UploadedFile(*connection.execute(this).one())


def notes_of(connection: sa.Connection, caller: Caller, source: Source) -> list[str]:
    """Refuses a dataset that the caller may not see."""
    if not isinstance(source, str):
        return source.notes
    visible = _OVERVIEWS.where(*caller.own(datasets))
    return build(Dataset, find(connection, visible, "dataset", source)).notes


def store(connection: sa.Connection, caller: Caller, source: Source) -> str:
    """The id of the dataset, which is made now if the spectra came with the request. Read an id
    first, to refuse one that is unknown."""
    return source if isinstance(source, str) else _insert(connection, caller, source).id


def kind_of(connection: sa.Connection, source: Source) -> Kind:
    if isinstance(source, str):
        return read(connection, source).kind
    return source.spectra.header.grid.kind


def read_header(connection: sa.Connection, source: Source) -> SpectraHeader:
    if not isinstance(source, str):
        return source.spectra.header
    row = find(connection, sa.select(datasets.c.id, datasets.c.header), "dataset", source)
    return SpectraHeader.model_validate_json(row["header"])


def read_spectra(connection: sa.Connection, source: Source) -> SpectraSet:
    if not isinstance(source, str):
        return source.spectra
    row = find(connection, sa.select(datasets.c.id, datasets.c.array), "dataset", source)
    return SpectraSet(read_header(connection, source), decode_array(row["array"]))


def analytes_in(header: SpectraHeader) -> list[str]:
    known = (name for s in header.samples for name, c in s.concentrations.items() if c is not None)
    return list(dict.fromkeys(known))


def _description(new: NewDataset) -> dict[str, Any]:
    """The fields of a `DatasetDescription`."""
    header = new.spectra.header
    return describe(header) | {
        "kind": header.grid.kind,
        "sample_count": len(header.samples),
        "shape": header.grid.shape,
        "analytes": analytes_in(header),
        "notes": new.notes,
    }


def _insert(connection: sa.Connection, caller: Caller, new: NewDataset) -> Dataset:
    numbered = list(enumerate(new.originals, start=1))
    dataset = Dataset(
        id=new_id("dat"),
        created_at=now(),
        created_by=caller.name,
        files=[
            StoredFile(
                number=number,
                name=file.name,
                size=len(file.content),
                sha256=hashlib.sha256(file.content).hexdigest(),
            )
            for number, file in numbered
        ],
        readings=new.readings,
        **_description(new),
    )
    row = {
        "id": dataset.id,
        "created_at": dataset.created_at,
        "created_by": caller.name,
        "overview": dataset.model_dump_json(),
        "header": new.spectra.header.model_dump_json(),
        "array": encode_array(new.spectra.values),
    }
    expect_bytes(connection, new.spectra.values.nbytes)
    _INSERT.run(connection, [row])
    if numbered:
        rows = [vars(file) | {"dataset_id": dataset.id, "number": n} for n, file in numbered]
        connection.execute(files.insert(), rows)
    return dataset
