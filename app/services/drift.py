"""Attaching reference values to stored results, and watching for drift."""

import math

import sqlalchemy as sa

from app.analysis.drift import control_chart
from app.analysis.units import conversion_factor
from app.db import audit
from app.db.engine import take_turn
from app.db.tables import now, reference_values, results
from app.errors import InvalidInput
from app.lims import outbox
from app.lims.standing import RESULTS, results_where, to_result
from app.schemas.drift import (
    Alarm,
    Attached,
    AttachedReference,
    ControlChart,
    ControlCharts,
    ReferencesOutcome,
    ReferencesRequest,
)
from app.schemas.identifiers import is_id, new_id
from app.schemas.parts import part
from app.schemas.resources import Result
from app.schemas.specifications import CalibrationReference
from app.services import calibrations
from app.services.audit import history
from app.services.idempotency import Call

_MOST_POINTS = 1000
_MOST_NAMED = 10


def attach(call: Call, ref: str, request: ReferencesRequest) -> ReferencesOutcome:
    """All or none. A later value for a result takes the place of an earlier one, and both stay."""

    def act(connection: sa.Connection) -> ReferencesOutcome:
        take_turn(connection, "charting")
        matched = _match(connection, ref, request)
        charted = {(result.calibration, result.analyte) for result, _ in matched}
        before = {each: _signals(_chart(connection, each[0].id, each[1])) for each in charted}
        attached = [_attach(connection, call, request, *pair) for pair in matched]
        alarms = [
            alarm
            for (version, analyte), known in before.items()
            if (alarm := _sound_alarm(connection, call, version, analyte, known))
        ]
        outcome = ReferencesOutcome(id=new_id("ref"), attached=attached, alarms=alarms)
        details = outcome.model_dump(mode="json", exclude={"id"})
        audit.record(
            connection,
            call.caller.name,
            "references.attached",
            outcome.id,
            request.reason,
            **details,
        )
        return outcome

    def read(connection: sa.Connection, first: str) -> ReferencesOutcome:
        return ReferencesOutcome.model_validate(
            history(connection, first)[0].details | {"id": first}
        )

    return call.once([request], act=act, read=read)


def charts(connection: sa.Connection, ref: str) -> ControlCharts:
    version = calibrations.choose(connection, ref).use.calibration
    analytes = calibrations.read(connection, version.id).analytes
    found = (_chart(connection, version.id, analyte.name) for analyte in analytes)
    return ControlCharts(calibration=version, charts=[chart for chart in found if chart])


def _match(
    connection: sa.Connection, ref: str, request: ReferencesRequest
) -> list[tuple[Result, float]]:
    """`ref` as a name covers all its versions but drafts, as one may have been replaced since."""
    latest = RESULTS.where(calibrations.is_version_of(results.c.calibration_id, ref))
    if not is_id(ref):
        latest = latest.where(RESULTS.selected_columns.delivery != "draft")
    latest = latest.order_by(results.c.position.desc()).limit(1)
    named = {analyte for sample in request.samples for analyte in sample.concentrations}
    if strange := sorted(request.units.keys() - named):
        raise InvalidInput("unknown_analyte", f"`units` names '{strange[0]}', and no sample does.")
    matched, missing = [], []
    for sample in request.samples:
        of_run = [results.c.prediction_id == sample.prediction_id] if sample.prediction_id else []
        for analyte, value in sample.concentrations.items():
            this = results.c.sample_id == sample.id, results.c.analyte == analyte, *of_run
            if row := connection.execute(latest.where(*this)).mappings().first():
                matched.append((to_result(row), value))
            else:
                missing.append(f"'{sample.id}' ({analyte})")
    if missing:
        calibrations.choose(connection, ref)
        raise InvalidInput(
            "unmatched_references",
            f"{len(missing)} of the values have no result from this calibration, so none was "
            f"attached: {', '.join(missing[:_MOST_NAMED])}. Check the ids and the analytes' names.",
        )
    return matched


def _attach(
    connection: sa.Connection, call: Call, request: ReferencesRequest, result: Result, value: float
) -> Attached:
    value *= conversion_factor(result.analyte, request.units.get(result.analyte), result.unit)
    usable = result.verdict != "rejected" and result.estimate is not None and value != 0
    percent = 100 * (result.estimate or 0) / value if usable else math.nan
    attached = Attached(
        result_id=result.id,
        sample_id=result.sample_id,
        analyte=result.analyte,
        value=value,
        recovery_percent=percent if math.isfinite(percent) else None,
        actor=call.caller.name,
        created_at=now(),
        reason=request.reason,
    )
    row = {"result_id": result.id, "calibration_id": result.calibration.id}
    document = part(attached, AttachedReference).model_dump_json()
    connection.execute(reference_values.insert(), row | {"document": document})
    return attached


def _chart(connection: sa.Connection, calibration_id: str, analyte: str) -> ControlChart | None:
    latest = (
        sa.select(results.c.position)
        .distinct()
        .join_from(reference_values, results)
        .where(reference_values.c.calibration_id == calibration_id, results.c.analyte == analyte)
        .order_by(results.c.position.desc())
        .limit(_MOST_POINTS)
        .correlate(None)
    )
    return control_chart(results_where(connection, results.c.position.in_(latest)))


def _signals(chart: ControlChart | None) -> set[tuple[str, str]]:
    points = chart.points if chart else []
    return {(point.result_id, rule) for point in points for rule in point.signals}


def _sound_alarm(
    connection: sa.Connection,
    call: Call,
    version: CalibrationReference,
    analyte: str,
    known: set[tuple[str, str]],
) -> Alarm | None:
    chart = _chart(connection, version.id, analyte)
    new = {result_id for result_id, _ in _signals(chart) - known}
    if not (chart and new):
        return None
    points = [point for point in chart.points if point.result_id in new]
    alarm = Alarm(calibration=version, analyte=analyte, points=points)
    named = [point.sample_id for point in points]
    audit.record(
        connection, audit.SERVICE, "calibration.drift", version.id, analyte=analyte, samples=named
    )
    if calibrations.choose(connection, version.id).use.calibration_state != "draft":
        event = alarm.model_dump(mode="json")
        outbox.announce(connection, call.backend.queue, "calibration.drift", version.name, event)
    return alarm
