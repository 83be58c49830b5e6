from fastapi import APIRouter, Response

from app.api import bodies
from app.api.answers import (
    answer,
    json_response,
)
from app.api.dependencies import (
    NO_JOB,
    NO_QUERY,
    Body,
    Change,
    Id,
    Ref,
    Services,
)
from app.api.openapi import problems
from app.schemas.drift import ControlCharts, ReferencesOutcome
from app.schemas.resources import (
    Calibration,
)
from app.services import (
    drift,
    life_cycle,
)

router = APIRouter(prefix="/calibrations", tags=["control"], responses=problems(404, 409))


@router.post("/{id}/approve", response_model=Calibration, dependencies=NO_JOB)
def approve_calibration(call: Change, id: Id, body: Body) -> Response:
    """Makes this the version that its name means, and retires the one approved before."""
    return json_response(life_cycle.approve(call, id, bodies.DECISION.parse(body)))


@router.post("/{id}/retire", response_model=Calibration, dependencies=NO_JOB)
def retire_calibration(call: Change, id: Id, body: Body) -> Response:
    """Takes a version out of use, until it is approved again. Its results stay."""
    return json_response(life_cycle.retire(call, id, bodies.DECISION.parse(body)))


@router.post("/{id}/qc", response_model=Calibration, dependencies=NO_JOB)
def change_qc_rules(call: Change, id: Id, body: Body) -> Response:
    """Replaces the rules that later runs are checked by."""
    return json_response(life_cycle.change_qc_rules(call, id, bodies.QC_CHANGE.parse(body)))


@router.post("/{ref}/references", response_model=ReferencesOutcome, dependencies=NO_JOB)
def attach_references(call: Change, ref: Ref, body: Body) -> Response:
    """Attaches reference values to stored results, and says whether they show drift. Here a name
    stands for all its versions."""
    return json_response(drift.attach(call, ref, bodies.REFERENCES.parse(body)))


@router.get("/{ref}/control-charts", response_model=ControlCharts, dependencies=NO_QUERY)
def read_control_charts(backend: Services, ref: Ref) -> Response:
    """The version's results against the reference values that were attached to them."""
    return answer(backend, drift.charts, ref)
