"""The body that each route takes, with an example."""

from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from app.api import examples
from app.api.forms import read_form
from app.api.parsing import parse
from app.api.payloads import Form, Payload
from app.errors import InvalidInput, MalformedInput
from app.schemas import requests
from app.schemas.audit import Decision, ReasonedDecision
from app.schemas.base import Schema
from app.schemas.deliveries import DestinationSettings
from app.schemas.drift import ReferencesRequest
from app.schemas.keys import KeyRequest
from app.schemas.parts import part
from app.schemas.quality import QcChange
from app.schemas.runs import RunOptions
from app.schemas.spectra import Spectra
from app.schemas.stacking import to_set
from app.services.datasets import NewDataset, Source, source_of

Parsed = TypeVar("Parsed", bound=Schema)


class JsonBody(Generic[Parsed]):
    def __init__(self, schema: type[Parsed], example: dict[str, Any]) -> None:
        self.shape, self.example = TypeAdapter(schema), example
        self.required = any(field.is_required() for field in schema.model_fields.values())

    def parse(self, body: Payload) -> Parsed:
        if isinstance(body, Form):
            raise MalformedInput("malformed_json", "This route takes JSON, not a form.")
        return parse(body or b"{}", self.shape)


class SpectraBody(Generic[Parsed]):
    """Spectra and options, as JSON or as a form with files."""

    required = True

    def __init__(self, request: Any, options: type[Parsed], example: dict[str, Any]) -> None:
        self.shape, self.example = TypeAdapter[Any](request), example
        self.options, self._options_shape = options, TypeAdapter(options)

    def parse(self, body: Payload) -> tuple[Parsed, Source]:
        if isinstance(body, Form):
            return read_form(body, self._options_shape)
        asked = parse(body, self.shape)
        return part(asked, self.options), source_of(asked)


class DatasetBody(SpectraBody[Schema]):
    def spectra(self, body: Payload) -> NewDataset:
        if isinstance(body, Form):
            return read_form(body, self._options_shape)[1]
        return NewDataset(to_set(parse(body, self.shape)))


def one_file(body: Payload) -> bytes:
    """The body itself, or the file in a form."""
    if not isinstance(body, Form):
        return body
    files = [file for named in body.files.values() for file in named]
    if len(files) != 1 or body.fields:
        raise InvalidInput("invalid_request", "Send one file, and any options in the URL.")
    return files[0].content


DATASET = DatasetBody(Spectra, Schema, examples.NIR_STANDARDS)
CALIBRATION = SpectraBody(
    requests.CalibrationRequest, requests.CalibrationOptions, examples.CALIBRATION
)
PREDICTION = SpectraBody(requests.PredictionRequest, RunOptions, examples.PREDICTION)
VALIDATION = SpectraBody(requests.ValidationRequest, Schema, examples.PREDICTION)
TRANSFER = SpectraBody(requests.TransferRequest, requests.TransferOptions, examples.TRANSFER)
DECOMPOSITION = SpectraBody(
    requests.DecompositionRequest, requests.DecompositionOptions, examples.DECOMPOSITION
)
DECISION = JsonBody(Decision, {"reason": "See change record 17."})
RELEASE = JsonBody(ReasonedDecision, {"reason": "The QC vial had expired; a fresh one passed."})
QC_CHANGE = JsonBody(QcChange, {"qc": {"recovery_percent": [95, 105]}})
REFERENCES = JsonBody(ReferencesRequest, examples.REFERENCES)
KEY = JsonBody(KeyRequest, {"name": "nir-line-2", "role": "instrument"})
DESTINATION = JsonBody(DestinationSettings, examples.DESTINATION)

BODIES: dict[str, JsonBody[Any] | SpectraBody[Any]] = {
    "create_dataset": DATASET,
    "preview_dataset": DATASET,
    "create_calibration": CALIBRATION,
    "create_prediction": PREDICTION,
    "create_validation": VALIDATION,
    "create_transfer": TRANSFER,
    "create_decomposition": DECOMPOSITION,
    "approve_calibration": DECISION,
    "retire_calibration": DECISION,
    "revoke_key": DECISION,
    "release_prediction": RELEASE,
    "change_qc_rules": QC_CHANGE,
    "attach_references": REFERENCES,
    "create_key": KEY,
    "create_destination": DESTINATION,
    "change_destination": DESTINATION,
}
"""By the name of the route."""
