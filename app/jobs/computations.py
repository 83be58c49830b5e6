"""What a child computes for each kind of job, from bytes to bytes.

The input is the specification, the dataset's header and array, and whatever else `inputs` loads
for that kind. The output is the report, and for a calibration or a transfer the model.
"""

from collections.abc import Callable

from app.analysis.calibration import calibrate
from app.analysis.decomposition import decompose
from app.analysis.model import Model
from app.analysis.quality import predict_run
from app.analysis.replay import replay
from app.analysis.transfer.run import transfer
from app.analysis.validation.run import validate
from app.db.arrays import decode_array
from app.jobs.model_bytes import decode_model, encode_model
from app.schemas.parts import part
from app.schemas.prediction_reports import Quantity
from app.schemas.resources import Result
from app.schemas.runs import RunSpecification
from app.schemas.specifications import (
    CalibrationSpecification,
    DecompositionSpecification,
)
from app.schemas.spectra_set import SpectraHeader, SpectraSet
from app.schemas.transfers import TransferSpecification, VersionOverview

Progress = Callable[[float], None]


def compute(kind: str, inputs: list[bytes], progress: Progress) -> list[bytes]:
    # Popped, so that the array is not held twice while the method runs.
    spectra = _decode_spectra(inputs[1], inputs.pop(2))
    return _COMPUTATIONS[kind](inputs[0], spectra, inputs[2:], progress)


def _calibration(
    specification: bytes, spectra: SpectraSet, _model: list[bytes], progress: Progress
) -> list[bytes]:
    options = CalibrationSpecification.model_validate_json(specification)
    report, model = calibrate(spectra, options, progress)
    return [report.model_dump_json().encode(), *encode_model(model)]


def _prediction(
    specification: bytes, spectra: SpectraSet, model: list[bytes], progress: Progress
) -> list[bytes]:
    options = RunSpecification.model_validate_json(specification)
    return [
        predict_run(decode_model(*model), spectra, options, progress).model_dump_json().encode()
    ]


def _replay(
    specification: bytes, spectra: SpectraSet, origin: list[bytes], progress: Progress
) -> list[bytes]:
    *model, result = origin
    options = RunSpecification.model_validate_json(specification)
    stored = part(Result.model_validate_json(result), Quantity)
    return [
        replay(decode_model(*model), spectra, options, stored, progress).model_dump_json().encode()
    ]


def _decomposition(
    specification: bytes, spectra: SpectraSet, _model: list[bytes], progress: Progress
) -> list[bytes]:
    options = DecompositionSpecification.model_validate_json(specification)
    return [decompose(spectra, options, progress).model_dump_json().encode()]


def _validation(
    _specification: bytes, spectra: SpectraSet, calibration: list[bytes], progress: Progress
) -> list[bytes]:
    return [
        validate(*_decode_calibration(*calibration), spectra, progress).model_dump_json().encode()
    ]


def _transfer(
    specification: bytes, spectra: SpectraSet, source: list[bytes], progress: Progress
) -> list[bytes]:
    report, model = transfer(
        *_decode_calibration(*source[:3]),
        spectra,
        TransferSpecification.model_validate_json(specification),
        progress,
        standards=_decode_spectra(*source[3:5]),
        original=_decode_spectra(*source[5:]) if source[5:] else None,
    )
    return [report.model_dump_json().encode(), *encode_model(model)]


def _decode_spectra(header: bytes, array: bytes) -> SpectraSet:
    return SpectraSet(SpectraHeader.model_validate_json(header), decode_array(array))


def _decode_calibration(
    document: bytes, arrays: bytes, overview: bytes
) -> tuple[Model, VersionOverview]:
    return decode_model(document, arrays), VersionOverview.model_validate_json(overview)


_COMPUTATIONS = {
    "calibration": _calibration,
    "prediction": _prediction,
    "decomposition": _decomposition,
    "validation": _validation,
    "transfer": _transfer,
    "replay": _replay,
}
