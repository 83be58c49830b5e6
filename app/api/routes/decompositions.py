from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    answer_submission,
    answer_when_finished,
    download,
    read_with,
)
from app.api.dependencies import (
    NO_QUERY,
    Body,
    Change,
    Id,
    ReadWait,
    Services,
    SubmitWait,
)
from app.api.openapi import or_file, problems, submission
from app.schemas.queries import (
    StatusQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    Decomposition,
    DecompositionItem,
)
from app.services import (
    decompositions,
    profiles,
)

router = APIRouter(prefix="/decompositions", tags=["decompositions"])


@router.post("", status_code=201, responses=submission(Decomposition))
async def create_decomposition(call: Change, body: Body, query: SubmitWait) -> Response:
    """Resolves spectra into components, without a calibration."""

    def submit() -> Decomposition:
        specification, source = bodies.DECOMPOSITION.parse(body)
        return decompositions.create(call, source, specification)

    read = decompositions.read
    return await answer_submission(call.backend, submit, read, query.wait, "decompositions")


@router.get("", response_model=Page[DecompositionItem])
def list_decompositions(backend: Services, query: Annotated[StatusQuery, Query()]) -> Response:
    """Decompositions without their profiles."""
    return answer(backend, decompositions.search, query)


@router.get("/{id}", response_model=Decomposition, responses=problems(404))
async def read_decomposition(backend: Services, id: Id, query: ReadWait) -> Response:
    """One decomposition, with its profiles once it has succeeded."""
    return await answer_when_finished(backend, decompositions.read, id, query.wait)


@router.get(
    "/{id}/profiles",
    response_class=Response,
    responses=or_file("text/csv") | problems(404, 409),
    dependencies=NO_QUERY,
)
def read_profiles(backend: Services, id: Id) -> Response:
    """The scores and profiles as CSV, with a column for each component."""
    return download(f"{id}.csv", [read_with(backend, profiles.as_csv, id)], "text/csv")
