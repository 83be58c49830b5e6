"""A calibration's model: everything that predicting needs."""

from app.analysis.corrections import Corrections
from app.analysis.methods import AnyPredictor
from app.analysis.stored_model import State


class Analyte(State):
    name: str
    unit: str | None
    range: tuple[float, float]


class Model(State):
    analytes: list[Analyte]
    corrections: Corrections
    predictor: AnyPredictor
