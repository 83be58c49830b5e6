from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    answer_submission,
    answer_when_finished,
)
from app.api.dependencies import (
    Body,
    Change,
    Id,
    ReadWait,
    Ref,
    Services,
    SubmitWait,
)
from app.api.openapi import problems, submission
from app.schemas.queries import (
    UseQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    ValidationItem,
    ValidationRun,
)
from app.services import (
    validations,
)

router = APIRouter(tags=["validations"])


@router.post(
    "/calibrations/{ref}/validations", status_code=201, responses=submission(ValidationRun, 409)
)
async def create_validation(call: Change, ref: Ref, body: Body, query: SubmitWait) -> Response:
    """Tests a version in any state on samples of known concentration. It stores no results."""

    def submit() -> ValidationRun:
        return validations.create(call, ref, bodies.VALIDATION.parse(body)[1])

    return await answer_submission(
        call.backend, submit, validations.read, query.wait, "validations"
    )


@router.get("/validations", response_model=Page[ValidationItem])
def list_validations(backend: Services, query: Annotated[UseQuery, Query()]) -> Response:
    """Validations with their figures, without their samples."""
    return answer(backend, validations.search, query)


@router.get("/validations/{id}", response_model=ValidationRun, responses=problems(404))
async def read_validation(backend: Services, id: Id, query: ReadWait) -> Response:
    """One validation, with each reference beside its prediction once it has succeeded."""
    return await answer_when_finished(backend, validations.read, id, query.wait)
