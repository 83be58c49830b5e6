from functools import partial
from typing import Annotated

from fastapi import Response

from app.api import bodies
from app.api.dependencies import Id, Ref
from app.console.method_forms import request_from
from app.console.routing import page_router
from app.console.views import gallery, unfinished
from app.console.visits import Visit, checked, needs, show
from app.schemas.queries import CalibrationQuery, ComparisonQuery, UseQuery
from app.schemas.requests import CalibrationOptions
from app.services import (
    calibrations,
    comparisons,
    datasets,
    exports,
    transfers,
    validations,
)

router = page_router()


@router.get("/calibrations")
def calibrations_page(visit: Annotated[Visit, needs("list_calibrations")]) -> Response:
    found = visit.read(calibrations.search, visit.query(CalibrationQuery))
    return visit.page("calibrations.html", found=found)


@router.post("/datasets/{id}/calibrations")
def calibrate(visit: Annotated[Visit, needs("create_calibration")], id: Id) -> Response:
    asked = request_from(visit.form.fields, "calibration", visit.read(datasets.read, id).kind)
    return show(calibrations.create(visit.call, id, checked(CalibrationOptions, asked)).id)


@router.post("/calibrations/import")
def import_file(visit: Annotated[Visit, needs("import_calibration", files=True)]) -> Response:
    return show(exports.import_file(visit.call, bodies.one_file(visit.form), None).id)


@router.get("/calibrations/{ref}")
def calibration_page(visit: Annotated[Visit, needs("read_calibration")], ref: Ref) -> Response:
    calibration = visit.read(calibrations.read, ref)
    if calibration.status != "succeeded":
        return unfinished(visit, calibration, f"{calibration.name}, version {calibration.version}")
    fitted = CalibrationQuery(name=calibration.name, status="succeeded")
    own, may_list = UseQuery(calibration=calibration.id), visit.caller.may("list_validations")
    return visit.page(
        "calibration.html",
        calibration=calibration,
        versions=visit.read(calibrations.search, fitted).items,
        validations=visit.read(validations.search, own).items if may_list else [],
        gallery=gallery(visit, "calibration", calibration.id, calibration.dataset_id),
    )


@router.get("/calibrations/{ref}/comparison")
def comparison_page(visit: Annotated[Visit, needs("compare_calibrations")], ref: Ref) -> Response:
    compare = partial(comparisons.compare, other_ref=visit.query(ComparisonQuery).other)
    return visit.page("comparison.html", comparison=visit.read(compare, ref))


@router.post("/calibrations/{ref}/transfers")
def transfer(visit: Annotated[Visit, needs("create_transfer", files=True)], ref: Ref) -> Response:
    options, source = bodies.TRANSFER.parse(visit.form)
    return show(transfers.create(visit.call, ref, source, options).id)
