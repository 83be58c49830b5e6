"""A calibration's model: everything that predicting needs."""

from app.analysis.corrections.plan import Corrections
from app.analysis.methods import AnyPredictor
from app.analysis.stored_model import State
from app.analysis.transfer.state import Transfer
from app.solvers.types import Array


class Analyte(State):
    name: str
    unit: str | None
    range: tuple[float, float]
    mean: float
    """Of the standards' concentrations."""


class Model(State):
    analytes: list[Analyte]
    corrections: Corrections
    predictor: AnyPredictor
    marks: Array
    """Of the samples that it was fitted on."""
    transfer: Transfer | None = None
    """Where `corrections` are for another instrument than `predictor`."""
