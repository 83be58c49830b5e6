"""Storing a run's results, and letting them go to the LIMS or holding them."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from app.db import audit
from app.db.tables import now, results
from app.jobs.queue import JobQueue
from app.lims import outbox
from app.lims.succession import superseded_by
from app.schemas.identifiers import new_id
from app.schemas.prediction_reports import PredictionReport
from app.schemas.resources import (
    CalibrationUse,
    Provenance,
    Result,
    RunDelivery,
    Standing,
)
from app.schemas.runs import Rerun
from app.schemas.samples import SampleInfo

_INSERT = results.insert()
_STANDING = set(Standing.model_fields)


@dataclass(frozen=True)
class Run:
    prediction_id: str
    created_by: str
    use: CalibrationUse
    samples: Sequence[SampleInfo]
    rerun: Rerun | None


def delivery_of(use: CalibrationUse, report: PredictionReport | None) -> RunDelivery:
    if use.calibration_state != "approved":
        return "draft"
    return "held" if report and report.qc and not report.qc.passed else "deliverable"


def store_results(
    connection: sa.Connection, queue: JobQueue, run: Run, report: PredictionReport
) -> list[Result]:
    delivery, calibration = delivery_of(run.use, report), run.use.calibration
    stored = _results(connection, run, report, held=delivery == "held")
    shared: dict[str, object] = {
        "prediction_id": run.prediction_id,
        "calibration_id": calibration.id,
        "created_by": run.created_by,
    }
    rows = [
        shared
        | {
            "id": result.id,
            "created_at": result.created_at,
            "sample_id": result.sample_id,
            "analyte": result.analyte,
            "verdict": result.verdict,
            "supersedes": result.supersedes and result.supersedes.result_id,
            "document": result.model_dump_json(exclude=_STANDING),
        }
        for result in stored
    ]
    connection.execute(_INSERT, rows)
    if rerun := run.rerun:
        about = "prediction.superseded", rerun.prediction_id, rerun.reason
        audit.record(connection, run.created_by, *about, by=run.prediction_id)
    if delivery == "held" and report.qc:
        failed = [check.model_dump() for check in report.qc.checks if not check.passed]
        event = {
            "prediction_id": run.prediction_id,
            "calibration": vars(calibration),
            "failed": failed,
        }
        audit.record(connection, audit.SERVICE, "run.held", run.prediction_id, failed=failed)
        outbox.announce(connection, queue, "run.held", calibration.name, event)
    elif delivery == "deliverable":
        outbox.publish(connection, queue, stored)
    return stored


def _results(
    connection: sa.Connection, run: Run, report: PredictionReport, *, held: bool
) -> list[Result]:
    provenance = {
        sample.id: {name: getattr(sample, name) for name in Provenance.model_fields}
        for sample in run.samples
    }
    earlier = superseded_by(connection, run.rerun) if run.rerun else {}
    shared = vars(run.use) | {"prediction_id": run.prediction_id, "created_at": now(), "held": held}
    return [
        Result(
            id=new_id("res"),
            supersedes=earlier.get((quantity.sample_id, quantity.analyte)),
            **shared,
            **vars(quantity),
            **provenance[quantity.sample_id],
        )
        for quantity in report.results
    ]
