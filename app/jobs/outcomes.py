"""Storing what a job computed, in the transaction that marks it as succeeded."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from app.db import versions
from app.db.tables import (
    calibrations,
    datasets,
    decompositions,
    now,
    predictions,
    results,
    validations,
)
from app.schemas.base import Schema
from app.schemas.decomposition_reports import DecompositionOverview, DecompositionReport
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.prediction_reports import PredictionOverview, PredictionReport
from app.schemas.resources import CalibrationUse, Provenance, Result
from app.schemas.samples import SampleInfo
from app.schemas.specifications import CalibrationReference
from app.schemas.spectra_set import SpectraHeader
from app.schemas.transfers import VersionOverview, VersionReport
from app.schemas.validation_reports import ValidationOverview, ValidationReport


def save_outcome(connection: sa.Connection, job: sa.Row[Any], outputs: list[bytes]) -> None:
    _SAVERS[job.kind](connection, job, *outputs)


def insert_results(
    connection: sa.Connection,
    prediction_id: str,
    use: CalibrationUse,
    samples: Sequence[SampleInfo],
    report: PredictionReport,
) -> list[Result]:
    provenance = {sample.id: vars(part(sample, Provenance)) for sample in samples}
    shared = vars(use) | {"prediction_id": prediction_id, "created_at": now()}
    stored = [
        Result(id=new_id("res"), **shared, **vars(quantity), **provenance[quantity.sample_id])
        for quantity in report.results
    ]
    rows = [
        {
            "id": result.id,
            "created_at": result.created_at,
            "prediction_id": prediction_id,
            "calibration_id": use.calibration.id,
            "sample_id": result.sample_id,
            "analyte": result.analyte,
            "verdict": result.verdict,
            "document": result.model_dump_json(),
        }
        for result in stored
    ]
    connection.execute(results.insert(), rows)
    return stored


def _save_calibration(
    connection: sa.Connection, job: sa.Row[Any], document: bytes, model: bytes, arrays: bytes
) -> None:
    report = VersionReport.model_validate_json(document)
    columns, this = calibrations.c, calibrations.c.id == job.resource_id
    name, version, approve = connection.execute(
        sa.select(columns.name, columns.version, columns.approve_when_fitted).where(this)
    ).one()
    if approve:
        versions.approve_unless_overtaken(connection, name, version)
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
    versions.add_terms(connection, job.resource_id, "analyte", (a.name for a in report.analytes))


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


def _save_prediction(connection: sa.Connection, job: sa.Row[Any], document: bytes) -> None:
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
    connection.execute(predictions.update().where(this).values(overview=overview))
    insert_results(connection, job.resource_id, use, samples, report)


def _documents(report: Schema, overview: type[Schema]) -> dict[str, str]:
    return {
        "report": report.model_dump_json(),
        "overview": part(report, overview).model_dump_json(),
    }


_SAVERS: dict[str, Callable[..., None]] = {
    "calibration": _save_calibration,
    "transfer": _save_calibration,
    "prediction": _save_prediction,
    "decomposition": partial(
        _save_report, decompositions, DecompositionReport, DecompositionOverview
    ),
    "validation": partial(_save_report, validations, ValidationReport, ValidationOverview),
}
