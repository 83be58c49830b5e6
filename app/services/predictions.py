"""Quantifying samples with a stored calibration."""

from functools import partial

import sqlalchemy as sa

from app.analysis import prediction as analysis
from app.db import tables
from app.db.tables import predictions
from app.jobs.outcomes import insert_results
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.prediction_reports import PredictionOverview, PredictionReport
from app.schemas.queries import UseQuery
from app.schemas.resources import Page, Prediction, PredictionItem
from app.schemas.specifications import PredictionOptions, PredictionSpecification
from app.services import calibrations, datasets, jobs, results
from app.services.backend import Backend
from app.services.idempotency import IdempotencyKey, once
from app.services.records import build, equal, find, page

_ITEMS = calibrations.uses(predictions, predictions.c.overview)
_item = partial(calibrations.build_use, PredictionItem)


def create(
    backend: Backend,
    ref: str,
    source: datasets.Source,
    options: PredictionOptions,
    key: IdempotencyKey | None,
) -> Prediction:
    """A quick prediction is computed here, before the first write takes a lock."""

    def act(connection: sa.Connection) -> Prediction:
        use = calibrations.choose_for_prediction(connection, ref)
        model = backend.model(use.calibration.id)
        spectra = datasets.read_spectra(connection, source)
        analysis.check(model, spectra)
        samples = spectra.header.samples
        earlier = results.of_spike_parents(connection, use.calibration.id, samples)
        specification = PredictionSpecification(earlier=earlier, **vars(options))
        analysis.check_spikes(spectra, specification)
        report: PredictionReport | None = None
        if analysis.is_quick(model, spectra):
            report = analysis.predict(model, spectra, specification, lambda _fraction: None)

        dataset_id = datasets.store(connection, source)
        job = jobs.new_job("prediction", new_id("pre"), dataset_id, specification)
        job = jobs.as_done(job) if report else job
        overview = part(report, PredictionOverview) if report else PredictionOverview()
        row = jobs.submit(backend, connection, job) | {
            "calibration_id": use.calibration.id,
            "calibration_state": use.calibration_state,
            "overview": overview.model_dump_json(),
        }
        connection.execute(predictions.insert(), row)
        stored = insert_results(connection, row["id"], use, samples, report) if report else []
        return build(Prediction, job | row | vars(use) | vars(overview), results=stored)

    prediction = once(backend.engine, key, [source, options], act=act, read=read)
    if prediction.status == "queued":
        backend.queue.wake()
    return prediction


def read(connection: sa.Connection, prediction_id: str) -> Prediction:
    item = _item(find(connection, _ITEMS, "prediction", prediction_id))
    # Asked only after success is seen, or a job finishing in between would show as half done.
    stored = results.of_prediction(connection, item.id) if item.status == "succeeded" else []
    return Prediction(**vars(item), results=stored)


def search(connection: sa.Connection, query: UseQuery) -> Page[PredictionItem]:
    rows = _ITEMS.where(
        calibrations.is_version_of(predictions.c.calibration_id, query.calibration),
        *equal(tables.jobs, query, "status"),
    )
    return page(connection, predictions, rows, query, _item)
