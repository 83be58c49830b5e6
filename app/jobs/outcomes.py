"""Storing what a job computed, in the transaction that marks it as succeeded."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sqlalchemy as sa

from app.db import versions
from app.db.tables import (
    calibrations,
    datasets,
    decompositions,
    jobs,
    predictions,
    replays,
    validations,
)
from app.jobs.queue import JobQueue
from app.jobs.runs import Run, delivery_of, store_results
from app.schemas.base import Schema
from app.schemas.decomposition_reports import DecompositionOverview, DecompositionReport
from app.schemas.parts import part
from app.schemas.prediction_reports import PredictionOverview, PredictionReport
from app.schemas.resources import CalibrationUse
from app.schemas.runs import RunSpecification
from app.schemas.specifications import CalibrationReference
from app.schemas.spectra_set import SpectraHeader
from app.schemas.transfers import VersionOverview, VersionReport
from app.schemas.validation_reports import ValidationOverview, ValidationReport


def save_outcome(
    connection: sa.Connection, queue: JobQueue, job: sa.Row[Any], outputs: list[bytes]
) -> None:
    if job.kind == "prediction":
        _save_prediction(connection, queue, job, *outputs)
    else:
        _SAVERS[job.kind](connection, job, *outputs)


def save_model(
    connection: sa.Connection,
    calibration_id: str,
    report: VersionReport,
    model: bytes,
    arrays: bytes,
) -> None:
    columns, this = calibrations.c, calibrations.c.id == calibration_id
    asked = (
        sa.select(columns.name, columns.version, columns.approve_when_fitted, jobs.c.created_by)
        .join_from(calibrations, jobs)
        .where(this)
    )
    name, version, approve, actor = connection.execute(asked).one()
    if approve:
        by = versions.Decider(actor, "Approval was asked for with the version.")
        versions.approve_unless_overtaken(connection, name, version, by)
    connection.execute(
        calibrations.update()
        .where(this)
        .values(
            method=report.method.name,
            model_document=model.decode(),
            model_arrays=arrays,
            **_documents(report, VersionOverview),
        )
    )
    versions.add_terms(connection, calibration_id, "analyte", (a.name for a in report.analytes))


def _save_calibration(
    connection: sa.Connection, job: sa.Row[Any], report: bytes, model: bytes, arrays: bytes
) -> None:
    save_model(
        connection, job.resource_id, VersionReport.model_validate_json(report), model, arrays
    )


def _save_replay(connection: sa.Connection, job: sa.Row[Any], report: bytes) -> None:
    connection.execute(replays.update().filter_by(id=job.resource_id), {"report": report.decode()})


def _save_report(
    table: sa.Table,
    report: type[Schema],
    overview: type[Schema],
    connection: sa.Connection,
    job: sa.Row[Any],
    document: bytes,
) -> None:
    documents = _documents(report.model_validate_json(document), overview)
    connection.execute(table.update().where(table.c.id == job.resource_id).values(documents))


def _save_prediction(
    connection: sa.Connection, queue: JobQueue, job: sa.Row[Any], document: bytes
) -> None:
    report = PredictionReport.model_validate_json(document)
    this = predictions.c.id == job.resource_id
    used = calibrations.c
    row = connection.execute(
        sa.select(used.id, used.name, used.version, predictions.c.calibration_state)
        .join_from(predictions, calibrations)
        .where(this)
    ).one()
    use = CalibrationUse(
        calibration=CalibrationReference(id=row.id, name=row.name, version=row.version),
        calibration_state=row.calibration_state,
    )
    header = connection.execute(sa.select(datasets.c.header).where(datasets.c.id == job.dataset_id))
    samples = SpectraHeader.model_validate_json(header.scalar_one()).samples
    overview = part(report, PredictionOverview).model_dump_json()
    connection.execute(
        predictions.update()
        .where(this)
        .values(overview=overview, delivery=delivery_of(use, report))
    )
    rerun = RunSpecification.model_validate_json(job.specification).supersedes
    store_results(
        connection, queue, Run(job.resource_id, job.created_by, use, samples, rerun), report
    )


def _documents(report: Schema, overview: type[Schema]) -> dict[str, str]:
    return {
        "report": report.model_dump_json(),
        "overview": part(report, overview).model_dump_json(),
    }


_SAVERS: dict[str, Callable[..., None]] = {
    "calibration": _save_calibration,
    "transfer": _save_calibration,
    "replay": _save_replay,
    "decomposition": partial(
        _save_report, decompositions, DecompositionReport, DecompositionOverview
    ),
    "validation": partial(_save_report, validations, ValidationReport, ValidationOverview),
}
