"""Reading what a job computes on."""

from typing import Any

import sqlalchemy as sa

from app.db.tables import calibrations, datasets, predictions


def load_inputs(connection: sa.Connection, job: sa.Row[Any]) -> list[bytes]:
    """In the order that `computations.compute` takes them."""
    header, array = connection.execute(
        sa.select(datasets.c.header, datasets.c.array).where(datasets.c.id == job.dataset_id)
    ).one()
    inputs = [job.specification.encode(), header.encode(), array]
    if job.kind == "prediction":
        calibration = sa.select(predictions.c.calibration_id).where(
            predictions.c.id == job.resource_id
        )
        inputs += load_model_bytes(connection, connection.execute(calibration).scalar_one())
    return inputs


def load_model_bytes(connection: sa.Connection, calibration_id: str) -> list[bytes]:
    columns = calibrations.c
    document, arrays = connection.execute(
        sa.select(columns.model_document, columns.model_arrays).where(columns.id == calibration_id)
    ).one()
    return [document.encode(), arrays]
