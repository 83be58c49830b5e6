"""Fitting and finding calibrations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from app.db import tables, versions
from app.db.prepared import PreparedQuery
from app.db.tables import calibration_terms, calibrations
from app.errors import Conflict, InvalidInput, NotFound, TooLarge
from app.schemas.identifiers import is_id, new_id
from app.schemas.parts import part
from app.schemas.quality import QcRules
from app.schemas.queries import CalibrationQuery
from app.schemas.records import Page
from app.schemas.requests import CalibrationOptions, VersionOptions
from app.schemas.resources import Calibration, CalibrationItem, CalibrationUse, State
from app.schemas.samples import MOST_ANALYTES
from app.schemas.specifications import CalibrationReference, CalibrationSpecification
from app.schemas.spectra_set import SpectraHeader
from app.schemas.tasks import UNFINISHED
from app.services import audit, datasets, jobs
from app.services.idempotency import Call
from app.services.records import Fields, Item, build, equal, find, page

_RECORDS = jobs.with_job(
    calibrations,
    *calibrations.c["name", "version", "state", "kind", "approved_at", "retired_at", "qc"],
)
_WHOLE = _RECORDS.add_columns(calibrations.c.report.label("document"))
_ITEMS = _RECORDS.add_columns(calibrations.c.overview.label("document"))
_STANDING = sa.select(
    *calibrations.c["id", "name", "version", "state", "qc"], tables.jobs.c.status
).join_from(calibrations, tables.jobs)
_APPROVED = PreparedQuery(
    _STANDING.where(
        calibrations.c.name == sa.bindparam("ref"),
        calibrations.c.state == sa.literal_column("'approved'"),  # lets the partial index be used
    )
)
_BY_ID = PreparedQuery(_STANDING.where(calibrations.c.id == sa.bindparam("ref")))


def create(call: Call, source: datasets.Source, options: CalibrationOptions) -> Calibration:
    specification = part(options, CalibrationSpecification)

    def act(connection: sa.Connection) -> Calibration:
        header = datasets.read_header(connection, source)
        if len(analytes := datasets.analytes_in(header)) > MOST_ANALYTES:
            raise TooLarge(
                "too_many_analytes",
                f"The standards have {len(analytes)} analytes, and the limit is {MOST_ANALYTES}.",
            )
        if options.qc:
            check_rules(options.qc, analytes)
        dataset_id = datasets.store(connection, call.caller, source)
        job = jobs.new_job(call, "calibration", new_id("cal"), dataset_id, specification)
        add_version(call, connection, job, header, specification, options.name, options)
        return read(connection, job["resource_id"])

    return call.once([datasets.content_of(source), options], act=act, read=read)


def add_version(
    call: Call,
    connection: sa.Connection,
    job: dict[str, Any],
    header: SpectraHeader,
    asked: CalibrationSpecification,
    name: str,
    options: VersionOptions,
) -> None:
    """The next version of `name`, which shows `asked` until its job has succeeded."""
    document = asked.model_dump_json()
    row = jobs.submit(call, connection, job, options.reason) | {
        "name": name,
        "version": versions.next_version(connection, name),
        "state": "draft",
        "approve_when_fitted": options.approve,
        "kind": header.grid.kind,
        "method": asked.method.name,
        "qc": (options.qc or _inherited_rules(connection, name)).model_dump_json(),
        "overview": document,
        "report": document,
    }
    connection.execute(calibrations.insert(), row)
    instruments = (sample.instrument for sample in header.samples if sample.instrument)
    versions.add_terms(connection, job["resource_id"], "instrument", instruments)


def check_rules(rules: QcRules, analytes: Sequence[str]) -> None:
    if unknown := [name for name in rules.analytes if name not in analytes]:
        raise InvalidInput(
            "unknown_analyte",
            f"`qc` has rules for '{unknown[0]}', and the analytes are: {', '.join(analytes)}.",
        )


def _inherited_rules(connection: sa.Connection, name: str) -> QcRules:
    """Those in force, so that recalibrating does not loosen them unnoticed."""
    in_force_first = (calibrations.c.state == "approved").desc(), calibrations.c.version.desc()
    rules = sa.select(calibrations.c.qc).filter_by(name=name).order_by(*in_force_first).limit(1)
    return QcRules.model_validate_json(connection.scalar(rules) or "{}")


def read(connection: sa.Connection, ref: str) -> Calibration:
    """`ref` is an id, or a name, which means its approved version."""
    calibration_id = ref if is_id(ref) else _standing(connection, ref)["id"]
    row = find(connection, _WHOLE, "calibration", calibration_id)
    return build(Calibration, row, history=audit.history(connection, calibration_id))


def search(connection: sa.Connection, query: CalibrationQuery) -> Page[CalibrationItem]:
    rows = _ITEMS.where(
        *equal(calibrations, query, "name", "kind", "method", "state"),
        *equal(tables.jobs, query, "status"),
    )
    for field, value in (("analyte", query.analyte), ("instrument", query.instrument)):
        if value is not None:
            having = sa.select(calibration_terms.c.calibration_id).filter_by(
                field=field, value=value
            )
            rows = rows.where(calibrations.c.id.in_(having))
    return page(connection, calibrations, rows, query, partial(build, CalibrationItem))


def is_version_of(column: sa.ColumnElement[str], ref: str | None) -> sa.ColumnElement[bool]:
    """A filter on a column of calibration ids: one id, or every version of a name."""
    if ref is None:
        return sa.true()
    if is_id(ref):
        return column == ref
    return column.in_(
        sa.select(calibrations.c.id).where(calibrations.c.name == ref).correlate(None)
    )


@dataclass(frozen=True)
class Chosen:
    use: CalibrationUse
    qc: QcRules


def choose(connection: sa.Connection, ref: str) -> Chosen:
    """A fitted version, in any state."""
    version = _fitted(_standing(connection, ref))
    return _chosen(*itemgetter("id", "name", "version", "state", "qc")(version))


@lru_cache(256)
def _chosen(calibration_id: str, name: str, version: int, state: State, qc: str) -> Chosen:
    reference = CalibrationReference(id=calibration_id, name=name, version=version)
    use = CalibrationUse(calibration=reference, calibration_state=state)
    return Chosen(use, QcRules.model_validate_json(qc))


def choose_for_prediction(connection: sa.Connection, ref: str) -> Chosen:
    chosen = choose(connection, ref)
    if (use := chosen.use).calibration_state == "retired":
        raise Conflict(
            "calibration_retired",
            f"{_title(vars(use.calibration))} is retired. Predict by name to use the approved "
            "version, or approve this one again with "
            f"POST /v1/calibrations/{use.calibration.id}/approve.",
        )
    return chosen


def choose_by_id(connection: sa.Connection, calibration_id: str) -> CalibrationReference:
    """For changes, which must not fall on whatever version a name means by then."""
    version = _fitted(find(connection, _STANDING, "calibration", calibration_id))
    return build(CalibrationReference, version)


def uses(table: sa.Table, document: sa.ColumnElement[str]) -> sa.Select[Any]:
    """Selects the records of a table of jobs that use a calibration, for `build_use`."""
    return jobs.with_job(
        table,
        *table.c["calibration_id", "calibration_state"],
        document.label("document"),
        *calibrations.c["name", "version"],
    ).join(calibrations, calibrations.c.id == table.c.calibration_id)


def build_use(schema: type[Item], row: Fields) -> Item:
    calibration = {"id": row["calibration_id"], "name": row["name"], "version": row["version"]}
    return build(schema, row, calibration=calibration)


def _standing(connection: sa.Connection, ref: str) -> Fields:
    if found := (_BY_ID if is_id(ref) else _APPROVED).run(connection, ref=ref):
        return found[0]
    fitted_first = (tables.jobs.c.status == "succeeded").desc(), calibrations.c.version.desc()
    others = _STANDING.where(calibrations.c.name == ref).order_by(*fitted_first).limit(1)
    if (latest := connection.execute(others).mappings().first()) is None:
        raise NotFound(
            "calibration_not_found",
            f"No calibration has the id or name '{ref}'. GET /v1/calibrations lists them.",
        )
    when = "" if latest["status"] == "succeeded" else " once it has been fitted"
    which = latest["id"] if latest["status"] == "succeeded" else "{id}"
    raise Conflict(
        "no_approved_version",
        f"No version of '{ref}' is approved. Approve one{when} with "
        f"POST /v1/calibrations/{which}/approve, or use a draft by its id.",
    )


def _fitted(version: Fields) -> Fields:
    if (status := version["status"]) == "succeeded":
        return version
    waiting = f"Wait for it with GET /v1/calibrations/{version['id']}?wait=30."
    remedy = waiting if status in UNFINISHED else "Post the calibration again."
    raise Conflict(
        "calibration_not_fitted",
        f"{_title(version)} has no model, as the status of its job is '{status}'. {remedy}",
    )


def _title(version: Fields) -> str:
    return f"Version {version['version']} of '{version['name']}'"
