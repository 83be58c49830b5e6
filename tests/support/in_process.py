"""The analysis of a request's spectra without a server. Reports come back as a caller has them."""

import json
from dataclasses import dataclass

from pydantic import TypeAdapter

from app.analysis import calibration, decomposition, prediction
from app.analysis.model import Model
from app.analysis.transfer.run import transfer
from app.analysis.validation.run import validate
from app.jobs.model_bytes import decode_model, encode_model
from app.schemas import specifications
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.spectra import Spectra
from app.schemas.spectra_set import SpectraSet
from app.schemas.stacking import to_set
from app.schemas.transfers import TransferSpecification
from app.solvers.types import no_progress

_SPECTRA = TypeAdapter(Spectra)


@dataclass(frozen=True)
class Calibration:
    """Its model has been stored and read."""

    standards: SpectraSet
    report: CalibrationReport
    model: Model

    @classmethod
    def of(cls, spectra, **options):
        standards, asked = as_set(spectra), specifications.CalibrationSpecification(**options)
        return cls._stored(standards, *calibration.calibrate(standards, asked, no_progress))

    @classmethod
    def _stored(cls, standards, report, model):
        _finite(report)
        return cls(standards, report, decode_model(*encode_model(model)))

    def predict(self, spectra):
        asked = specifications.PredictionSpecification()
        return _finite(prediction.predict(self.model, as_set(spectra), asked, no_progress))

    def validate(self, spectra):
        return _finite(validate(self.model, self.report, as_set(spectra), no_progress))

    def transfer(self, spectra, method):
        source = {"id": "source", "name": "source", "version": 1}
        asked = TransferSpecification(source=source, method=method, original_dataset_id=None)
        given = self.model, self.report, as_set(spectra), asked, no_progress
        return self._stored(
            self.standards, *transfer(*given, standards=self.standards, original=None)
        )


def decompose(spectra, **options):
    asked = specifications.DecompositionSpecification(**options)
    return _finite(decomposition.decompose(as_set(spectra), asked, no_progress))


def as_set(spectra):
    return to_set(_SPECTRA.validate_python(spectra))


def _finite(report):
    """In the service's own JSON, a NaN would pass as null."""
    document = report.model_dump()
    json.dumps(document, allow_nan=False, default=str)
    return document
