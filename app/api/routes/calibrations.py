from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    answer_submission,
    answer_when_finished,
    download,
    json_response,
    read_with,
)
from app.api.dependencies import (
    NO_QUERY,
    Body,
    Change,
    ReadWait,
    Ref,
    Services,
    SubmitWait,
)
from app.api.openapi import or_file, problems, submission
from app.schemas.comparisons import Comparison
from app.schemas.queries import (
    CalibrationQuery,
    ComparisonQuery,
    ImportQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    Calibration,
    CalibrationItem,
)
from app.services import (
    calibrations,
    comparisons,
    exports,
    transfers,
)

router = APIRouter(prefix="/calibrations", tags=["calibrations"])

_ARCHIVE = "application/octet-stream"


@router.post("", status_code=201, responses=submission(Calibration))
async def create_calibration(call: Change, body: Body, query: SubmitWait) -> Response:
    """Fits a model to standards, and stores it as the next version of its name."""

    def submit() -> Calibration:
        options, source = bodies.CALIBRATION.parse(body)
        return calibrations.create(call, source, options)

    return await answer_submission(
        call.backend, submit, calibrations.read, query.wait, "calibrations"
    )


@router.get("", response_model=Page[CalibrationItem])
def list_calibrations(backend: Services, query: Annotated[CalibrationQuery, Query()]) -> Response:
    """Searches every version. Text must match exactly."""
    return answer(backend, calibrations.search, query)


@router.get("/{ref}", response_model=Calibration, responses=problems(404, 409))
async def read_calibration(backend: Services, ref: Ref, query: ReadWait) -> Response:
    """One version, with its figures of merit."""
    return await answer_when_finished(backend, calibrations.read, ref, query.wait)


@router.post("/{ref}/transfers", status_code=201, responses=submission(Calibration, 409))
async def create_transfer(call: Change, ref: Ref, body: Body, query: SubmitWait) -> Response:
    """Makes a validated version for another instrument, from samples measured on that one."""

    def submit() -> Calibration:
        options, source = bodies.TRANSFER.parse(body)
        return transfers.create(call, ref, source, options)

    return await answer_submission(
        call.backend, submit, calibrations.read, query.wait, "calibrations"
    )


@router.get("/{ref}/comparison", response_model=Comparison, responses=problems(404, 409))
def compare_calibrations(
    backend: Services, ref: Ref, query: Annotated[ComparisonQuery, Query()]
) -> Response:
    """What differs between two versions: options, figures of merit and standards."""
    return answer(backend, partial(comparisons.compare, other_ref=query.other), ref)


@router.get(
    "/{ref}/export",
    response_class=Response,
    responses=or_file(_ARCHIVE) | problems(404, 409),
    dependencies=NO_QUERY,
)
def export_calibration(backend: Services, ref: Ref) -> Response:
    """The version as one file, which another installation can import."""
    file = read_with(backend, exports.export, ref)
    return download(file.name, file.content, _ARCHIVE)


@router.post(
    "/import",
    status_code=201,
    response_model=Calibration,
    openapi_extra={"requestBody": {"required": True, **or_file(_ARCHIVE)[200]}},
)
def import_calibration(
    call: Change, body: Body, query: Annotated[ImportQuery, Query()]
) -> Response:
    """Stores an exported calibration as a draft, the next version of its name."""
    calibration = exports.import_file(call, bodies.one_file(body), query.name)
    return json_response(calibration, 201, f"/v1/calibrations/{calibration.id}")
