from typing import Annotated, Any

from fastapi import Response

from app.api import bodies
from app.api.dependencies import Id, Ref
from app.console.method_forms import number_in
from app.console.routing import page_router
from app.console.views import View, gallery, unfinished
from app.console.visits import Visit, checked, needs, show
from app.schemas.audit import Decision
from app.schemas.quality import QcChange, Windows
from app.services import calibrations, life_cycle, validations

router = page_router()


@router.post("/calibrations/{id}/approve")
def approve(visit: Annotated[Visit, needs("approve_calibration")], id: Id) -> Response:
    return show(life_cycle.approve(visit.call, id, visit.fields(Decision)).id)


@router.post("/calibrations/{id}/retire")
def retire(visit: Annotated[Visit, needs("retire_calibration")], id: Id) -> Response:
    return show(life_cycle.retire(visit.call, id, visit.fields(Decision)).id)


@router.post("/calibrations/{id}/qc")
def change_windows(visit: Annotated[Visit, needs("change_qc_rules")], id: Id) -> Response:
    """The rules of single analytes stay as they are."""
    fields = dict(visit.form.fields)
    rules: dict[str, Any] = visit.read(calibrations.read, id).qc.model_dump()
    for name in Windows.model_fields:
        ends = [fields.pop(f"{name}_{end}", "") for end in ("low", "high")]
        rules[name] = [number_in(end) for end in ends] if any(ends) else None
    change = checked(QcChange, {**fields, "qc": rules})
    return show(life_cycle.change_qc_rules(visit.call, id, change).id)


@router.post("/calibrations/{ref}/validations")
def validate(visit: Annotated[Visit, needs("create_validation", files=True)], ref: Ref) -> Response:
    return show(validations.create(visit.call, ref, bodies.VALIDATION.parse(visit.form)[1]).id)


@router.get("/validations/{id}")
def validation_page(visit: Annotated[Visit, needs("read_validation")], id: Id) -> Response:
    validation = visit.read(validations.read, id)
    if validation.status != "succeeded":
        return unfinished(visit, validation, f"Validation of {validation.calibration.name}")
    return visit.page(
        "validation.html",
        validation=validation,
        view=visit.query(View),
        gallery=gallery(visit, "validation", id, validation.dataset_id),
    )
