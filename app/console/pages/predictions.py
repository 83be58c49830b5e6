from functools import partial
from typing import Annotated

from fastapi import Response

from app.api import bodies
from app.api.dependencies import Id
from app.console.routing import page_router
from app.console.views import View, gallery, unfinished
from app.console.visits import Visit, checked, needs, show
from app.schemas.audit import ReasonedDecision
from app.schemas.base import Label, Schema
from app.schemas.queries import CalibrationQuery, PredictionQuery
from app.schemas.runs import RunOptions
from app.services import calibrations, predictions, run_pages

router = page_router()


class _Chosen(Schema):
    calibration: Label


@router.get("/predictions")
def runs_page(visit: Annotated[Visit, needs("list_predictions")]) -> Response:
    found = visit.read(partial(predictions.search, visit.caller), visit.query(PredictionQuery))
    return visit.page("runs.html", found=found)


@router.get("/predictions/new")
def quantify_page(visit: Annotated[Visit, needs("create_prediction")]) -> Response:
    approved = None
    if visit.caller.may("list_calibrations"):
        query = CalibrationQuery(state="approved", limit=1000)
        approved = visit.read(calibrations.search, query).items
    return visit.page("quantify.html", approved=approved)


@router.post("/predictions")
def quantify_files(visit: Annotated[Visit, needs("create_prediction", files=True)]) -> Response:
    ref = _take_calibration(visit)
    options, source = bodies.PREDICTION.parse(visit.form)
    return show(predictions.create(visit.call, ref, source, options).id)


@router.post("/datasets/{id}/predictions")
def quantify_dataset(visit: Annotated[Visit, needs("create_prediction")], id: Id) -> Response:
    ref = _take_calibration(visit)
    return show(predictions.create(visit.call, ref, id, visit.fields(RunOptions)).id)


@router.get("/predictions/{id}")
def run_page(visit: Annotated[Visit, needs("read_prediction")], id: Id) -> Response:
    view = visit.query(View)
    read = partial(run_pages.read, visit.caller, verdict=view.verdict, rows=view.rows)
    found = visit.read(read, id)
    if (run := found.run).status != "succeeded":
        return unfinished(visit, run, f"Run with {run.calibration.name}")
    plots = gallery(visit, "prediction", id, run.dataset_id)
    return visit.page("run.html", **vars(found), view=view, gallery=plots)


@router.post("/predictions/{id}/release")
def release(visit: Annotated[Visit, needs("release_prediction")], id: Id) -> Response:
    return show(predictions.release(visit.call, id, visit.fields(ReasonedDecision)).id)


def _take_calibration(visit: Visit) -> str:
    return checked(_Chosen, {"calibration": visit.form.fields.pop("calibration", "")}).calibration
