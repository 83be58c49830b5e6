"""What a drawing is made from: stored bytes, decoded in the drawing process when asked for."""

from functools import cached_property, lru_cache

from app.analysis.model import Model
from app.db.arrays import decode_array
from app.jobs.model_bytes import decode_model
from app.plots.orders import Order
from app.schemas.calibration_reports import AnalyteFigures
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.resources import Result
from app.schemas.spectra_set import SpectraHeader, SpectraSet
from app.schemas.transfers import VersionReport

# The plots of a page or a report come one after another, and share most of their material.
_header = lru_cache(1)(SpectraHeader.model_validate_json)
_calibration = lru_cache(1)(VersionReport.model_validate_json)


@lru_cache(1)
def _results(lines: bytes) -> list[Result]:
    return [Result.model_validate_json(each) for each in lines.splitlines()]


class Material:
    def __init__(self, order: Order, contents: list[bytes]) -> None:
        self.order, self.analyte = order, order.analyte or ""
        self.parts = dict(zip(order.parts, contents, strict=True))

    @cached_property
    def header(self) -> SpectraHeader:
        return _header(self.parts["header"])

    @cached_property
    def spectra(self) -> SpectraSet:
        return SpectraSet(self.header, decode_array(self.parts["array"]))

    @cached_property
    def model(self) -> Model:
        return decode_model(self.parts["model"], self.parts["model_arrays"])

    @cached_property
    def calibration(self) -> VersionReport:
        return _calibration(self.parts["calibration"])

    @cached_property
    def resolved(self) -> VersionReport | DecompositionReport:
        schema = VersionReport if self.order.subject == "calibration" else DecompositionReport
        return schema.model_validate_json(self.parts["report"])

    @cached_property
    def results(self) -> list[Result]:
        """Of the order's analyte, if it has one."""
        return _results(self.parts["results"])

    @property
    def figures(self) -> AnalyteFigures:
        return next(each for each in self.calibration.analytes if each.name == self.analyte)
