from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import (
    answer,
    answer_submission,
    answer_when_finished,
    json_response,
)
from app.api.dependencies import (
    NO_JOB,
    Body,
    Change,
    Id,
    ReadWait,
    Ref,
    Services,
    SubmitWait,
    Who,
)
from app.api.openapi import problems, submission
from app.schemas.queries import (
    PredictionQuery,
)
from app.schemas.records import Page
from app.schemas.resources import (
    Prediction,
    PredictionItem,
)
from app.services import (
    predictions,
)

router = APIRouter(tags=["predictions"])


@router.post(
    "/calibrations/{ref}/predictions", status_code=201, responses=submission(Prediction, 409)
)
async def create_prediction(call: Change, ref: Ref, body: Body, query: SubmitWait) -> Response:
    """Quantifies samples. One that cannot be quantified is rejected, and does not fail the rest."""

    def submit() -> PredictionItem:
        options, source = bodies.PREDICTION.parse(body)
        return predictions.create(call, ref, source, options, query.wait)

    read = partial(predictions.read, call.caller)
    return await answer_submission(call.backend, submit, read, query.wait, "predictions")


@router.get("/predictions", response_model=Page[PredictionItem])
def list_predictions(
    backend: Services, caller: Who, query: Annotated[PredictionQuery, Query()]
) -> Response:
    """Predictions with their summaries, without their results."""
    return answer(backend, partial(predictions.search, caller), query)


@router.get("/predictions/{id}", response_model=Prediction, responses=problems(404))
async def read_prediction(backend: Services, caller: Who, id: Id, query: ReadWait) -> Response:
    """One prediction, with its results once it has succeeded."""
    return await answer_when_finished(backend, partial(predictions.read, caller), id, query.wait)


@router.post(
    "/predictions/{id}/release",
    response_model=Prediction,
    responses=problems(404, 409),
    dependencies=NO_JOB,
)
def release_prediction(call: Change, id: Id, body: Body) -> Response:
    """Lets a run that failed a QC check go to the LIMS. Its results keep their warning."""
    return json_response(predictions.release(call, id, bodies.RELEASE.parse(body)))
