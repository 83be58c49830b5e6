from functools import partial
from typing import Annotated, Any

from fastapi import Response

from app.console.routing import page_router
from app.console.visits import Visit, needs
from app.schemas.queries import CalibrationQuery, DeliveryQuery, JobQuery, PredictionQuery
from app.services import calibrations, deliveries, jobs, predictions

router = page_router()

_FEW = 8


@router.get("/")
def overview_page(visit: Annotated[Visit, needs()]) -> Response:
    runs = partial(predictions.search, visit.caller)
    versions = "list_calibrations", calibrations.search, CalibrationQuery
    sent = "list_deliveries", deliveries.search, DeliveryQuery

    def first(operation: str, search: Any, query: Any, **filters: Any) -> Any:
        allowed = visit.caller.may(operation)
        return visit.read(search, query(limit=_FEW, **filters)) if allowed else None

    return visit.page(
        "overview.html",
        runs=first("list_predictions", runs, PredictionQuery),
        held=first("list_predictions", runs, PredictionQuery, delivery="held"),
        approved=first(*versions, state="approved"),
        drafts=first(*versions, state="draft", status="succeeded"),
        failed=first(*sent, status="failed"),
        held_back=first(*sent, held_back=True),
        running=first("list_jobs", jobs.search, JobQuery, status="running"),
        queued=first("list_jobs", jobs.search, JobQuery, status="queued"),
    )
