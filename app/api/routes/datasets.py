from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import answer, json_response
from app.api.dependencies import NO_JOB, NO_QUERY, Body, Id, Once, Services
from app.api.openapi import problems
from app.schemas.queries import PageQuery
from app.schemas.resources import Dataset, Page
from app.schemas.spectra import Spectra, from_set, to_set
from app.services import datasets

router = APIRouter(prefix="/datasets", tags=["datasets"])


@router.post(
    "", status_code=201, response_model=Dataset, responses=problems(400, 413), dependencies=NO_JOB
)
def create_dataset(backend: Services, body: Body, key: Once) -> Response:
    """Stores spectra, for other requests to name by `dataset_id`."""
    dataset = datasets.create(backend, to_set(bodies.DATASET.parse(body)), key)
    return json_response(dataset, 201, f"/v1/datasets/{dataset.id}")


@router.get("", response_model=Page[Dataset])
def list_datasets(backend: Services, query: Annotated[PageQuery, Query()]) -> Response:
    """Every dataset, including the spectra that came inside other requests."""
    return answer(backend, datasets.search, query)


@router.get("/{id}", response_model=Dataset, responses=problems(404), dependencies=NO_QUERY)
def read_dataset(backend: Services, id: Id) -> Response:
    """What a dataset holds, without its arrays."""
    return answer(backend, datasets.read, id)


@router.get("/{id}/spectra", response_model=Spectra, responses=problems(404), dependencies=NO_QUERY)
def read_spectra(backend: Services, id: Id) -> Response:
    """The spectra in the shape that requests take, on ascending axes."""
    with backend.engine.connect() as connection:
        spectra = datasets.read_spectra(connection, id)
    return json_response(from_set(spectra))
