from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import answer, answer_submission, answer_when_finished, json_response
from app.api.dependencies import NO_JOB, Body, Id, Once, ReadWait, Ref, Services, SubmitWait
from app.api.openapi import problems, submission
from app.schemas.parts import part
from app.schemas.queries import CalibrationQuery
from app.schemas.resources import Calibration, CalibrationItem, Page
from app.schemas.specifications import CalibrationSpecification
from app.services import calibrations, transfers
from app.services.datasets import source_of

router = APIRouter(prefix="/calibrations", tags=["calibrations"])


@router.post("", status_code=201, responses=submission(Calibration))
async def create_calibration(
    backend: Services, body: Body, key: Once, query: SubmitWait
) -> Response:
    """Fits a model to standards, and stores it as the next version of its name."""

    def submit() -> Calibration:
        asked = bodies.CALIBRATION.parse(body)
        specification = part(asked, CalibrationSpecification)
        return calibrations.create(
            backend, source_of(asked), specification, key, name=asked.name, approve=asked.approve
        )

    return await answer_submission(backend, submit, calibrations.read, query.wait, "calibrations")


@router.get("", response_model=Page[CalibrationItem])
def list_calibrations(backend: Services, query: Annotated[CalibrationQuery, Query()]) -> Response:
    """Searches every version. Text must match exactly."""
    return answer(backend, calibrations.search, query)


@router.get("/{ref}", response_model=Calibration, responses=problems(404, 409))
async def read_calibration(backend: Services, ref: Ref, query: ReadWait) -> Response:
    """One version, with its figures of merit."""
    return await answer_when_finished(backend, calibrations.read, ref, query.wait)


@router.post("/{ref}/transfers", status_code=201, responses=submission(Calibration, 409))
async def create_transfer(
    backend: Services, ref: Ref, body: Body, key: Once, query: SubmitWait
) -> Response:
    """Makes a validated version for another instrument, from samples measured on that one."""

    def submit() -> Calibration:
        asked = bodies.TRANSFER.parse(body)
        return transfers.create(
            backend,
            ref,
            source_of(asked),
            asked.method,
            key,
            original=source_of(asked.original) if asked.original else None,
            name=asked.name,
            approve=asked.approve,
        )

    return await answer_submission(backend, submit, calibrations.read, query.wait, "calibrations")


@router.post(
    "/{id}/approve", response_model=Calibration, responses=problems(404, 409), dependencies=NO_JOB
)
def approve_calibration(backend: Services, id: Id, key: Once) -> Response:
    """Makes this the version that its name means, and retires the one approved before."""
    return json_response(calibrations.approve(backend, id, key))


@router.post(
    "/{id}/retire", response_model=Calibration, responses=problems(404, 409), dependencies=NO_JOB
)
def retire_calibration(backend: Services, id: Id, key: Once) -> Response:
    """Takes a version out of use, until it is approved again. Its results stay."""
    return json_response(calibrations.retire(backend, id, key))
