"""Reading what a job computes on."""

from typing import Any

import sqlalchemy as sa

from app.db.tables import calibrations, datasets, jobs, predictions, replays, results, validations
from app.schemas.transfers import TransferSpecification


def load_inputs(connection: sa.Connection, job: sa.Row[Any]) -> list[bytes]:
    """In the order that `computations.compute` takes them."""
    inputs = [job.specification.encode(), *load_dataset(connection, job.dataset_id)]
    if job.kind == "prediction":
        inputs += load_model_bytes(connection, _calibration_id(connection, predictions, job))
    elif job.kind == "validation":
        inputs += _load_calibration(connection, _calibration_id(connection, validations, job))
    elif job.kind == "transfer":
        inputs += _load_source(connection, TransferSpecification.model_validate_json(inputs[0]))
    elif job.kind == "replay":
        replayed = sa.select(*results.c["calibration_id", "document"]).join_from(replays, results)
        calibration_id, result = connection.execute(
            replayed.where(replays.c.id == job.resource_id)
        ).one()
        inputs += [*load_model_bytes(connection, calibration_id), result.encode()]
    return inputs


def load_model_bytes(connection: sa.Connection, calibration_id: str) -> list[bytes]:
    columns = calibrations.c
    document, arrays = connection.execute(
        sa.select(columns.model_document, columns.model_arrays).where(columns.id == calibration_id)
    ).one()
    return [document.encode(), arrays]


def _calibration_id(connection: sa.Connection, table: sa.Table, job: sa.Row[Any]) -> str:
    used = sa.select(table.c.calibration_id).where(table.c.id == job.resource_id)
    return connection.execute(used).scalar_one()


def _load_calibration(connection: sa.Connection, calibration_id: str) -> list[bytes]:
    overview = sa.select(calibrations.c.overview).where(calibrations.c.id == calibration_id)
    claims = connection.execute(overview).scalar_one()
    return [*load_model_bytes(connection, calibration_id), claims.encode()]


def _load_source(connection: sa.Connection, transfer: TransferSpecification) -> list[bytes]:
    """The calibration, its standards, and the original instrument's spectra if they were given."""
    standards = sa.select(jobs.c.dataset_id).join_from(calibrations, jobs)
    standards_id = connection.scalar(standards.where(calibrations.c.id == transfer.source.id))
    inputs = _load_calibration(connection, transfer.source.id)
    for dataset_id in filter(None, (standards_id, transfer.original_dataset_id)):
        inputs += load_dataset(connection, dataset_id)
    return inputs


def load_dataset(connection: sa.Connection, dataset_id: str) -> list[bytes]:
    header, array = connection.execute(
        sa.select(datasets.c.header, datasets.c.array).where(datasets.c.id == dataset_id)
    ).one()
    return [header.encode(), array]
