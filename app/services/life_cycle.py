"""Approving and retiring a version, and changing its QC rules."""

from collections.abc import Callable

import sqlalchemy as sa

from app.db import audit, tables, versions
from app.schemas.audit import Decision
from app.schemas.quality import QcChange
from app.schemas.resources import Calibration
from app.services import calibrations
from app.services.idempotency import Call


def approve(call: Call, calibration_id: str, decision: Decision) -> Calibration:
    return _change_state(call, calibration_id, decision, versions.approve)


def retire(call: Call, calibration_id: str, decision: Decision) -> Calibration:
    return _change_state(call, calibration_id, decision, versions.retire)


def change_qc_rules(call: Call, calibration_id: str, change: QcChange) -> Calibration:
    def act(connection: sa.Connection) -> Calibration:
        before = calibrations.read(
            connection, calibrations.choose_by_id(connection, calibration_id).id
        )
        calibrations.check_rules(change.qc, [analyte.name for analyte in before.analytes])
        this = tables.calibrations.update().filter_by(id=calibration_id)
        connection.execute(this, {"qc": change.qc.model_dump_json()})
        audit.record(
            connection,
            call.caller.name,
            "calibration.qc_changed",
            calibration_id,
            change.reason,
            before=before.qc.model_dump(),
            after=change.qc.model_dump(),
        )
        return calibrations.read(connection, calibration_id)

    return call.once([change], act=act, read=calibrations.read)


def _change_state(
    call: Call,
    calibration_id: str,
    decision: Decision,
    change: Callable[[sa.Connection, str, int, versions.Decider], None],
) -> Calibration:
    def act(connection: sa.Connection) -> Calibration:
        chosen = calibrations.choose_by_id(connection, calibration_id)
        change(
            connection,
            chosen.name,
            chosen.version,
            versions.Decider(call.caller.name, decision.reason),
        )
        return calibrations.read(connection, calibration_id)

    return call.once([decision], act=act, read=calibrations.read)
