"""Transferring a calibration to another instrument, as a new version."""

import sqlalchemy as sa

from app.analysis.transfer.samples import check_headers, regressions_of
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.resources import Calibration
from app.schemas.specifications import CalibrationSpecification
from app.schemas.transfers import (
    TransferMethod,
    TransferRecord,
    TransferSpecification,
    VersionOverview,
)
from app.services import calibrations, datasets, jobs
from app.services.backend import Backend
from app.services.idempotency import IdempotencyKey, once


def create(
    backend: Backend,
    ref: str,
    source: datasets.Source,
    method: TransferMethod,
    key: IdempotencyKey | None,
    *,
    original: datasets.Source | None,
    name: str | None,
    approve: bool,
) -> Calibration:
    def act(connection: sa.Connection) -> Calibration:
        parent = calibrations.choose(connection, ref).calibration
        options = part(calibrations.read(connection, parent.id), CalibrationSpecification)
        model, header = backend.model(parent.id), datasets.read_header(connection, source)
        regressions_of(model, options.method.name)
        check_headers(
            model, header, datasets.read_header(connection, original) if original else None
        )
        specification = TransferSpecification(
            source=parent,
            method=method,
            original_dataset_id=datasets.store(connection, original) if original else None,
        )
        job = jobs.new_job(
            "transfer", new_id("cal"), datasets.store(connection, source), specification
        )
        asked = VersionOverview(**vars(options), transfer=TransferRecord(**vars(specification)))
        return calibrations.add_version(
            backend, connection, job, header, asked, name=name or parent.name, approve=approve
        )

    content = source, original or "", method, name or "", approve
    calibration = once(backend.engine, key, content, act=act, read=calibrations.read)
    backend.queue.wake()
    return calibration
