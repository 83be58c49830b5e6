from functools import partial
from typing import Annotated

from fastapi import Response

from app.api.dependencies import Id
from app.console.method_forms import number_in
from app.console.routing import page_router
from app.console.visits import Visit, checked, needs, show
from app.schemas.drift import ReferencesRequest
from app.schemas.queries import ResultQuery
from app.services import drift, results

router = page_router("/results")


@router.get("")
def results_page(visit: Annotated[Visit, needs("list_results")]) -> Response:
    found = visit.read(partial(results.search, visit.caller), visit.query(ResultQuery))
    return visit.page("results.html", found=found)


@router.get("/{id}")
def result_page(visit: Annotated[Visit, needs("read_result")], id: Id) -> Response:
    return visit.page("result.html", result=visit.read(partial(results.read, visit.caller), id))


@router.post("/{id}/reference")
def attach_reference(visit: Annotated[Visit, needs("attach_references")], id: Id) -> Response:
    result, fields = visit.read(partial(results.read, visit.caller), id), dict(visit.form.fields)
    sample = {
        "id": result.sample_id,
        "prediction_id": result.prediction_id,
        "concentrations": {result.analyte: number_in(fields.pop("value", ""))},
    }
    request = checked(ReferencesRequest, {**fields, "samples": [sample]})
    drift.attach(visit.call, result.calibration.id, request)
    return show(id)
