"""A resource as something to plot: the plots that it has, and the bytes that they are made from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from app.db import tables
from app.errors import Conflict
from app.plots import offers
from app.plots.catalogue import Part
from app.plots.offers import Offer
from app.schemas.drift import ControlChart
from app.schemas.methods import PlsFamily
from app.schemas.plots import Plotted
from app.schemas.prediction_reports import PredictionOverview
from app.schemas.spectra_set import Kind
from app.schemas.transfers import VersionReport
from app.schemas.validation_reports import ValidationOverview
from app.services import calibrations, datasets, decompositions, drift, jobs
from app.services.records import find

_TABLES = {
    "calibration": tables.calibrations,
    "prediction": tables.predictions,
    "decomposition": tables.decompositions,
    "validation": tables.validations,
}


@dataclass(frozen=True)
class Subject:
    kind: Plotted
    id: str
    dataset_id: str
    job_id: str = ""
    calibration_id: str = ""


def find_subject(connection: sa.Connection, kind: Plotted, ref: str) -> Subject:
    """Refuses one whose job has not succeeded."""
    if kind == "dataset":
        find(connection, sa.select(tables.datasets.c.id), kind, ref)
        return Subject(kind, ref, ref)
    if kind == "calibration":
        ref = calibrations.choose(connection, ref).use.calibration.id
    table = _TABLES[kind]
    used = table.c.get("calibration_id", table.c.id).label("used")
    row = find(connection, jobs.with_job(table, used), kind, ref)
    require_success(kind, row["status"])
    return Subject(kind, ref, row["dataset_id"], row["job_id"], row["used"])


def require_success(kind: Plotted, status: str) -> None:
    if status != "succeeded":
        detail = f"This {kind} has nothing to show, as the status of its job is '{status}'."
        raise Conflict("not_succeeded", detail)


def offers_of(connection: sa.Connection, subject: Subject) -> list[Offer]:
    return list(_OFFERS[subject.kind](connection, subject))


def load(connection: sa.Connection, subject: Subject, part: Part, analyte: str | None) -> bytes:
    """As stored, so that the work of parsing falls on the drawing process."""
    if part == "chart":
        (chart,) = (each for each in _charts(connection, subject) if each.analyte == analyte)
        return chart.model_dump_json().encode()
    if part == "results":
        columns = tables.results.c
        own = sa.select(columns.document).filter_by(prediction_id=subject.id)
        own = own if analyte is None else own.filter_by(analyte=analyte)
        return "\n".join(connection.scalars(own.order_by(columns.position))).encode()
    if part == "report":
        columns = _TABLES[subject.kind].c
        return _cell(connection, columns.get("report", columns.overview), subject.id)
    column, row_id = {
        "header": (tables.datasets.c.header, subject.dataset_id),
        "array": (tables.datasets.c.array, subject.dataset_id),
        "model": (tables.calibrations.c.model_document, subject.calibration_id),
        "model_arrays": (tables.calibrations.c.model_arrays, subject.calibration_id),
        "calibration": (tables.calibrations.c.report, subject.calibration_id),
        "rules": (tables.jobs.c.specification, subject.job_id),
    }[part]
    return _cell(connection, column, row_id)


def _of_dataset(connection: sa.Connection, subject: Subject) -> Iterable[Offer]:
    return offers.of_dataset(_spectra_kind(connection, subject))


def _of_calibration(connection: sa.Connection, subject: Subject) -> Iterable[Offer]:
    report = _overview(connection, subject)
    if not isinstance(report.method, PlsFamily):  # which has no profiles, and many standards
        report = VersionReport.model_validate_json(load(connection, subject, "report", None))
    charted = [chart.analyte for chart in _charts(connection, subject)]
    return offers.of_calibration(_spectra_kind(connection, subject), report, charted)


def _of_prediction(connection: sa.Connection, subject: Subject) -> Iterable[Offer]:
    run = PredictionOverview.model_validate_json(load(connection, subject, "report", None))
    kind, calibration = _spectra_kind(connection, subject), _overview(connection, subject)
    return offers.of_prediction(kind, calibration, run)


def _of_decomposition(connection: sa.Connection, subject: Subject) -> Iterable[Offer]:
    report = decompositions.read(connection, subject.id)
    return offers.of_decomposition(_spectra_kind(connection, subject), report)


def _of_validation(connection: sa.Connection, subject: Subject) -> Iterable[Offer]:
    overview = _cell(connection, tables.validations.c.overview, subject.id)
    return offers.of_validation(ValidationOverview.model_validate_json(overview))


_OFFERS: dict[Plotted, Callable[[sa.Connection, Subject], Iterable[Offer]]] = {
    "dataset": _of_dataset,
    "calibration": _of_calibration,
    "prediction": _of_prediction,
    "decomposition": _of_decomposition,
    "validation": _of_validation,
}


def _overview(connection: sa.Connection, subject: Subject) -> VersionReport:
    stored = _cell(connection, tables.calibrations.c.overview, subject.calibration_id)
    return VersionReport.model_validate_json(stored)


def _spectra_kind(connection: sa.Connection, subject: Subject) -> Kind:
    return datasets.read(connection, subject.dataset_id).kind


def _charts(connection: sa.Connection, subject: Subject) -> list[ControlChart]:
    attached = sa.exists().where(tables.reference_values.c.calibration_id == subject.id)
    return (
        drift.charts(connection, subject.id).charts if connection.scalar(attached.select()) else []
    )


def _cell(connection: sa.Connection, column: sa.ColumnElement[Any], row_id: str) -> bytes:
    value = connection.execute(sa.select(column).filter_by(id=row_id)).scalar_one()
    return value.encode() if isinstance(value, str) else value
