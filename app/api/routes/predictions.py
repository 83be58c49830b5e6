from typing import Annotated

from fastapi import APIRouter, Query, Response

from app.api import bodies
from app.api.answers import answer, answer_submission, answer_when_finished
from app.api.dependencies import Body, Id, Once, ReadWait, Ref, Services, SubmitWait
from app.api.openapi import problems, submission
from app.schemas.parts import part
from app.schemas.queries import UseQuery
from app.schemas.resources import Page, Prediction, PredictionItem
from app.schemas.specifications import PredictionOptions
from app.services import predictions
from app.services.datasets import source_of

router = APIRouter(tags=["predictions"])


@router.post(
    "/calibrations/{ref}/predictions", status_code=201, responses=submission(Prediction, 409)
)
async def create_prediction(
    backend: Services, ref: Ref, body: Body, key: Once, query: SubmitWait
) -> Response:
    """Quantifies samples. One that cannot be quantified is rejected, and does not fail the rest."""

    def submit() -> Prediction:
        asked = bodies.PREDICTION.parse(body)
        return predictions.create(
            backend, ref, source_of(asked), part(asked, PredictionOptions), key
        )

    return await answer_submission(backend, submit, predictions.read, query.wait, "predictions")


@router.get("/predictions", response_model=Page[PredictionItem])
def list_predictions(backend: Services, query: Annotated[UseQuery, Query()]) -> Response:
    """Predictions with their summaries, without their results."""
    return answer(backend, predictions.search, query)


@router.get("/predictions/{id}", response_model=Prediction, responses=problems(404))
async def read_prediction(backend: Services, id: Id, query: ReadWait) -> Response:
    """One prediction, with its results once it has succeeded."""
    return await answer_when_finished(backend, predictions.read, id, query.wait)
