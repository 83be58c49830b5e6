"""Transferring a calibration to another instrument, as a new version."""

from functools import partial

import sqlalchemy as sa

from app.analysis.transfer.samples import check_headers, regressions_of
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.requests import TransferOptions
from app.schemas.resources import Calibration
from app.schemas.specifications import CalibrationSpecification
from app.schemas.transfers import (
    TransferRecord,
    TransferSpecification,
    VersionOverview,
)
from app.services import calibrations, datasets, jobs
from app.services.idempotency import Call


def create(call: Call, ref: str, source: datasets.Source, asked: TransferOptions) -> Calibration:
    original = datasets.source_of(asked.original) if asked.original else None

    def act(connection: sa.Connection) -> Calibration:
        chosen = calibrations.choose(connection, ref)
        parent = chosen.use.calibration
        options = part(calibrations.read(connection, parent.id), CalibrationSpecification)
        model, header = call.backend.model(parent.id), datasets.read_header(connection, source)
        regressions_of(model, options.method.name)
        check_headers(
            model, header, datasets.read_header(connection, original) if original else None
        )
        if asked.qc:
            calibrations.check_rules(asked.qc, [analyte.name for analyte in model.analytes])
        store = partial(datasets.store, connection, call.caller)
        specification = TransferSpecification(
            source=parent,
            method=asked.method,
            original_dataset_id=store(original) if original else None,
        )
        job = jobs.new_job(call, "transfer", new_id("cal"), store(source), specification)
        shown = VersionOverview(**vars(options), transfer=TransferRecord(**vars(specification)))
        with_rules = asked.model_copy(update={"qc": asked.qc or chosen.qc})
        name = asked.name or parent.name
        calibrations.add_version(call, connection, job, header, shown, name, with_rules)
        return calibrations.read(connection, job["resource_id"])

    return call.once([datasets.content_of(source), asked], act=act, read=calibrations.read)
