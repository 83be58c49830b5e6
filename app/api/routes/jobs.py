from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api.answers import (
    answer,
    answer_when_finished,
    json_response,
)
from app.api.dependencies import (
    NO_JOB,
    Change,
    Id,
    ReadWait,
    Services,
)
from app.api.openapi import problems
from app.schemas.queries import (
    JobQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    Job,
)
from app.services import (
    jobs,
)

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.get("", response_model=Page[Job])
def list_jobs(backend: Services, query: Annotated[JobQuery, Query()]) -> Response:
    """The jobs behind calibrations, predictions and decompositions."""
    return answer(backend, jobs.search, query)


@router.get("/{id}", response_model=Job, responses=problems(404))
async def read_job(backend: Services, id: Id, query: ReadWait) -> Response:
    """A job's status, progress and error."""
    return await answer_when_finished(backend, jobs.read, id, query.wait)


@router.post("/{id}/cancel", response_model=Job, responses=problems(404, 409), dependencies=NO_JOB)
def cancel_job(call: Change, id: Id) -> Response:
    """Stops a queued or running job. Nothing that it computed is stored."""
    return json_response(jobs.cancel(call, id))
