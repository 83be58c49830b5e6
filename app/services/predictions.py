"""Quantifying samples with a stored calibration, and releasing a run that was held."""

from functools import partial

import sqlalchemy as sa

from app.analysis import prediction as analysis
from app.analysis.model import Model
from app.analysis.quality import predict_run
from app.db import audit, tables
from app.db.engine import allow_long_pauses, letting_others_write
from app.db.prepared import PreparedInsert
from app.db.tables import now, predictions
from app.errors import Conflict, InvalidInput
from app.jobs.runs import Run, delivery_of, store_results
from app.lims import outbox
from app.lims.succession import settle_succession
from app.schemas.audit import ReasonedDecision, Signed
from app.schemas.documents import StoredPrediction
from app.schemas.identifiers import new_id
from app.schemas.parts import part
from app.schemas.prediction_reports import PredictionOverview, PredictionReport
from app.schemas.queries import PredictionQuery
from app.schemas.records import Page
from app.schemas.resources import CalibrationUse, PredictionItem
from app.schemas.runs import Rerun, RunOptions, RunSpecification
from app.schemas.spectra_set import SpectraSet
from app.services import calibrations, datasets, jobs, results
from app.services.access import Caller
from app.services.idempotency import Call
from app.services.records import build, equal, find, page

# In seconds. Sending a linear model's spectra to a worker, and taking its results back, costs this
# process about as much as computing them.
_AT_ONCE, _WORTH_A_WORKER = 0.01, 1.0
_INSERT = PreparedInsert(predictions)
_ITEMS = calibrations.uses(predictions, predictions.c.overview).add_columns(
    *predictions.c["delivery", "release"]
)
_item = partial(calibrations.build_use, PredictionItem)


def create(
    call: Call, ref: str, source: datasets.Source, options: RunOptions, wait: float = 0
) -> StoredPrediction:
    """A quick prediction is computed here, and stored in the same transaction. `wait` is how
    many seconds the caller will wait for it."""
    backend, caller = call.backend, call.caller

    def act(connection: sa.Connection) -> StoredPrediction:
        with letting_others_write(connection):
            chosen = calibrations.choose_for_prediction(connection, ref)
            use, model = chosen.use, backend.model(chosen.use.calibration.id)
            notes = datasets.notes_of(connection, caller, source)
            spectra = datasets.read_spectra(connection, source)
            samples = spectra.header.samples
            if options.supersedes:
                _check_rerun(connection, caller, options.supersedes, use, model, spectra)
            earlier = results.of_spike_parents(connection, caller, use.calibration.id, samples)
            specification = RunSpecification(
                earlier=earlier, qc=chosen.qc, notes=notes, **vars(options)
            )
            report = _report_if_quick(connection, model, spectra, specification, wait)

        dataset_id = datasets.store(connection, caller, source)
        job = jobs.new_job(call, "prediction", new_id("pre"), dataset_id, specification)
        job = jobs.as_done(job) if report else job
        overview = part(report, PredictionOverview) if report else PredictionOverview()
        row = jobs.submit(call, connection, job) | {
            "calibration_id": use.calibration.id,
            "calibration_state": use.calibration_state,
            "delivery": delivery_of(use, report),
            "release": None,
            "overview": overview.model_dump_json(),
        }
        _INSERT.run(connection, [row])
        run = Run(job["resource_id"], caller.name, use, samples, options.supersedes)
        stored = store_results(connection, backend.queue, run, report) if report else []
        return build(StoredPrediction, job | row, **vars(use), **vars(overview), documents=stored)

    return call.once([datasets.content_of(source), options], act=act, read=partial(read, caller))


def read(caller: Caller, connection: sa.Connection, prediction_id: str) -> StoredPrediction:
    item = read_item(caller, connection, prediction_id)
    # Asked only after success is seen, or a job finishing in between would show as half done.
    stored = results.of_prediction(connection, item.id) if item.status == "succeeded" else []
    return StoredPrediction(**vars(item), documents=stored)


def search(
    caller: Caller, connection: sa.Connection, query: PredictionQuery
) -> Page[PredictionItem]:
    rows = _ITEMS.where(
        calibrations.is_version_of(predictions.c.calibration_id, query.calibration),
        *equal(tables.jobs, query, "status"),
        *equal(predictions, query, "delivery"),
        *caller.own(tables.jobs),
    )
    return page(connection, predictions, rows, query, _item)


def release(call: Call, prediction_id: str, decision: ReasonedDecision) -> StoredPrediction:
    signed = Signed(actor=call.caller.name, created_at=now(), reason=decision.reason)

    def act(connection: sa.Connection) -> StoredPrediction:
        settle_succession(connection)
        held = predictions.update().filter_by(id=prediction_id, delivery="held")
        changes = {"delivery": "released", "release": signed.model_dump_json()}
        was_held = connection.execute(held, changes).rowcount
        run = read(call.caller, connection, prediction_id)
        if not was_held:
            raise Conflict("not_held", f"The run is not held: its `delivery` is '{run.delivery}'.")
        calibrations.choose_for_prediction(connection, run.calibration.id)  # not if retired since
        audit.record(connection, signed.actor, "run.released", run.id, signed.reason)
        if current := {each.id: each.supersedes for each in run.results if not each.superseded_by}:
            outbox.publish(connection, call.backend.queue, run.id, run.calibration.name, current)
        return run

    return call.once([decision], act=act, read=partial(read, call.caller))


def read_item(caller: Caller, connection: sa.Connection, prediction_id: str) -> PredictionItem:
    visible = _ITEMS.where(*caller.own(tables.jobs))
    return _item(find(connection, visible, "prediction", prediction_id))


def _report_if_quick(
    connection: sa.Connection,
    model: Model,
    spectra: SpectraSet,
    specification: RunSpecification,
    wait: float,
) -> PredictionReport | None:
    """Otherwise it only refuses what a worker would."""
    seconds = analysis.rough_seconds(model, spectra)
    if seconds <= min(max(wait / 10, _AT_ONCE), _WORTH_A_WORKER):
        if seconds > _AT_ONCE:
            allow_long_pauses(connection)  # among many such requests, each takes far longer
        return predict_run(model, spectra, specification, lambda _fraction: None)
    analysis.check(model, spectra)
    analysis.check_spikes(spectra, specification)
    return None


def _check_rerun(
    connection: sa.Connection,
    caller: Caller,
    rerun: Rerun,
    use: CalibrationUse,
    model: Model,
    spectra: SpectraSet,
) -> None:
    caller.require("supersede_prediction")
    earlier = read(caller, connection, rerun.prediction_id)
    if use.calibration_state != "approved":
        raise Conflict(
            "draft_cannot_supersede",
            "A draft's results go to no LIMS, so they cannot take the place of others. Approve "
            "the version, or leave out `supersedes`.",
        )
    ids = {sample.id for sample in spectra.header.samples if sample.is_quantified}
    analytes = {analyte.name for analyte in model.analytes}
    if not any(each.sample_id in ids and each.analyte in analytes for each in earlier.results):
        raise InvalidInput(
            "nothing_to_supersede",
            f"{earlier.id} has no result for any of these sample ids and analytes.",
        )
