"""The body that each route takes, with an example."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from app.api import examples
from app.api.parsing import parse
from app.schemas.requests import (
    CalibrationRequest,
    DecompositionRequest,
    PredictionRequest,
    TransferRequest,
    ValidationRequest,
)
from app.schemas.spectra import Spectra

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class JsonBody(Generic[Parsed]):
    shape: TypeAdapter[Parsed]
    example: dict[str, Any]

    def parse(self, body: bytes) -> Parsed:
        return parse(body, self.shape)


DATASET = JsonBody(TypeAdapter[Spectra](Spectra), examples.NIR_STANDARDS)
CALIBRATION = JsonBody(TypeAdapter(CalibrationRequest), examples.CALIBRATION)
PREDICTION = JsonBody(TypeAdapter(PredictionRequest), examples.PREDICTION)
VALIDATION = JsonBody(TypeAdapter(ValidationRequest), examples.PREDICTION)
TRANSFER = JsonBody(TypeAdapter(TransferRequest), examples.TRANSFER)
DECOMPOSITION = JsonBody(TypeAdapter(DecompositionRequest), examples.DECOMPOSITION)

BODIES: dict[str, JsonBody[Any]] = {
    "create_dataset": DATASET,
    "create_calibration": CALIBRATION,
    "create_prediction": PREDICTION,
    "create_validation": VALIDATION,
    "create_transfer": TRANSFER,
    "create_decomposition": DECOMPOSITION,
}
"""By the name of the route."""
