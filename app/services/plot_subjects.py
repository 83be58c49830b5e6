"""A resource as something to plot: the plots that it has, and the bytes that they are made from."""

from dataclasses import dataclass
from functools import cached_property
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


@dataclass
class Stored:
    """What the database holds of a subject."""

    connection: sa.Connection
    subject: Subject

    def offers(self, *, with_charts: bool = True) -> list[Offer]:
        """To know whether there is a control chart, it must be computed."""
        match self.subject.kind:
            case "dataset":
                found = offers.of_dataset(self._spectra_kind())
            case "calibration":
                report = self._calibration()
                if not isinstance(report.method, PlsFamily):  # no profiles, and many standards
                    report = VersionReport.model_validate_json(self.load("report"))
                charted = self._charts if with_charts else {}
                found = offers.of_calibration(self._spectra_kind(), report, charted)
            case "prediction":
                run = PredictionOverview.model_validate_json(self.load("report"))
                found = offers.of_prediction(self._spectra_kind(), self._calibration(), run)
            case "decomposition":
                resolved = decompositions.read(self.connection, self.subject.id)
                found = offers.of_decomposition(self._spectra_kind(), resolved)
            case "validation":
                overview = self._cell(tables.validations.c.overview, self.subject.id)
                found = offers.of_validation(ValidationOverview.model_validate_json(overview))
        return list(found)

    def load(self, part: Part, analyte: str | None = None) -> bytes:
        """As stored, so that the work of parsing falls on the drawing process."""
        subject = self.subject
        if part == "chart":
            return self._charts[analyte or ""].model_dump_json().encode()
        if part == "results":
            columns = tables.results.c
            own = sa.select(columns.document).filter_by(prediction_id=subject.id)
            own = own if analyte is None else own.filter_by(analyte=analyte)
            return "\n".join(self.connection.scalars(own.order_by(columns.position)).all()).encode()
        if part == "report":
            columns = _TABLES[subject.kind].c
            return self._cell(columns.get("report", columns.overview), subject.id)
        column, row_id = {
            "header": (tables.datasets.c.header, subject.dataset_id),
            "array": (tables.datasets.c.array, subject.dataset_id),
            "model": (tables.calibrations.c.model_document, subject.calibration_id),
            "model_arrays": (tables.calibrations.c.model_arrays, subject.calibration_id),
            "calibration": (tables.calibrations.c.report, subject.calibration_id),
            "rules": (tables.jobs.c.specification, subject.job_id),
        }[part]
        return self._cell(column, row_id)

    @cached_property
    def _charts(self) -> dict[str, ControlChart]:
        attached = sa.exists().where(tables.reference_values.c.calibration_id == self.subject.id)
        if not self.connection.scalar(attached.select()):
            return {}
        return {
            each.analyte: each for each in drift.charts(self.connection, self.subject.id).charts
        }

    def _calibration(self) -> VersionReport:
        stored = self._cell(tables.calibrations.c.overview, self.subject.calibration_id)
        return VersionReport.model_validate_json(stored)

    def _spectra_kind(self) -> Kind:
        return datasets.read(self.connection, self.subject.dataset_id).kind

    def _cell(self, column: sa.ColumnElement[Any], row_id: str) -> bytes:
        value = self.connection.execute(sa.select(column).filter_by(id=row_id)).scalar_one()
        return value.encode() if isinstance(value, str) else value
