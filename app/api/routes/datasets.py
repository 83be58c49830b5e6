from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    download,
    json_response,
    read_with,
)
from app.api.dependencies import (
    NO_JOB,
    NO_QUERY,
    Body,
    Change,
    Id,
    Services,
)
from app.api.openapi import or_file, problems
from app.readers.export import spectra_as_csv
from app.readers.json_export import spectra_as_json
from app.schemas.queries import (
    FormatQuery,
    PageQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    Dataset,
    DatasetItem,
    DatasetPreview,
)
from app.schemas.spectra import Spectra
from app.services import (
    datasets,
)

router = APIRouter(prefix="/datasets", tags=["datasets"])

_BYTES = "application/octet-stream"


@router.post("", status_code=201, response_model=Dataset, dependencies=NO_JOB)
def create_dataset(call: Change, body: Body) -> Response:
    """Stores spectra, for other requests to name by `dataset_id`."""
    dataset = datasets.create(call, bodies.DATASET.spectra(body))
    return json_response(dataset, 201, f"/v1/datasets/{dataset.id}")


@router.post("/preview", response_model=DatasetPreview, dependencies=NO_JOB)
def preview_dataset(_call: Change, body: Body) -> Response:
    """Shows what is understood of files, and stores nothing."""
    return json_response(datasets.preview(bodies.DATASET.spectra(body)))


@router.get("", response_model=Page[DatasetItem])
def list_datasets(backend: Services, query: Annotated[PageQuery, Query()]) -> Response:
    """Every dataset, including the spectra that came inside other requests."""
    return answer(backend, datasets.search, query)


@router.get("/{id}", response_model=Dataset, responses=problems(404), dependencies=NO_QUERY)
def read_dataset(backend: Services, id: Id) -> Response:
    """What a dataset holds, without its arrays."""
    return answer(backend, datasets.read, id)


@router.get("/{id}/spectra", response_model=Spectra, responses=or_file("text/csv") | problems(404))
def read_spectra(backend: Services, id: Id, query: Annotated[FormatQuery, Query()]) -> Response:
    """The spectra in a shape that requests take, on ascending axes."""
    spectra = read_with(backend, datasets.read_spectra, id)
    if query.format == "csv":
        return download(f"{id}.csv", spectra_as_csv(spectra), "text/csv")
    return Response(spectra_as_json(spectra), media_type="application/json")


@router.get(
    "/{id}/files/{number}",
    response_class=Response,
    responses=or_file(_BYTES) | problems(404),
    dependencies=NO_QUERY,
)
def read_file(backend: Services, id: Id, number: Annotated[int, Path(ge=1)]) -> Response:
    """One of the dataset's files, byte for byte as it was sent."""
    file = read_with(backend, partial(datasets.read_file, number=number), id)
    return download(file.name, file.content, _BYTES)
