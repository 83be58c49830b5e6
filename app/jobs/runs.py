"""Storing a run's results, and letting them go to the LIMS or holding them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic_core import to_json

from app.db import audit
from app.db.prepared import PreparedInsert
from app.db.tables import now, results
from app.jobs.queue import JobQueue
from app.lims import outbox
from app.lims.standing import with_standing
from app.lims.succession import superseded_by
from app.schemas.documents import merged
from app.schemas.identifiers import new_id
from app.schemas.prediction_reports import PredictionReport, Quantity
from app.schemas.resources import (
    CalibrationUse,
    Provenance,
    RunDelivery,
    Superseded,
)
from app.schemas.runs import Rerun
from app.schemas.samples import SampleInfo

_INSERT = PreparedInsert(results)
_PROVENANCE = set(Provenance.model_fields)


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
) -> list[str]:
    """Returns each `Result` as JSON."""
    delivery, calibration = delivery_of(run.use, report), run.use.calibration
    earlier = superseded_by(connection, run.rerun) if run.rerun else {}
    replaced = {new_id("res"): earlier.get((q.sample_id, q.analyte)) for q in report.results}
    rows = list(_rows(run, report.results, replaced))
    _INSERT.run(connection, rows)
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
        outbox.publish(connection, queue, run.prediction_id, calibration.name, replaced)
    return [with_standing(row["document"], delivery) for row in rows]


def _rows(
    run: Run, quantities: Sequence[Quantity], replaced: dict[str, Superseded | None]
) -> Iterator[dict[str, Any]]:
    """A document is put together as text, as most of it is shared between results."""
    shared = {"created_at": now(), "prediction_id": run.prediction_id}
    of_run = to_json(shared | vars(run.use)).decode()
    of_sample = {sample.id: sample.model_dump_json(include=_PROVENANCE) for sample in run.samples}
    shared |= {"calibration_id": run.use.calibration.id, "created_by": run.created_by}
    for quantity, (result_id, earlier) in zip(quantities, replaced.items(), strict=True):
        own = to_json({"id": result_id, "supersedes": earlier}).decode()
        yield shared | {
            "id": result_id,
            "sample_id": quantity.sample_id,
            "analyte": quantity.analyte,
            "verdict": quantity.verdict,
            "supersedes": earlier and earlier.result_id,
            "document": merged(
                own, quantity.model_dump_json(), of_sample[quantity.sample_id], of_run
            ),
        }
