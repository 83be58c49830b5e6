"""Quantifying unknown EEMs by residual bilinearisation."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.trilinear.estimates import estimates_of, is_measured
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.solvers.bilinear.expected import Expected, Readout
from app.solvers.bilinear.rbl import most_interferents, read_sample
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.second_order.readings import Readings
from app.solvers.statistics.line import Line
from app.solvers.types import Progress


@dataclass(frozen=True)
class RblAnalyte:
    readout: Readout
    line: Line
    """Of the standards' estimates on their references. Only its variances are used."""
    flaws: list[tuple[Literal["warning", "rejected"], Reason]]
    """Of the calibration, and so of every result."""


class RblPredictor(Predictor):
    family: Literal["rbl"] = "rbl"
    expected: Expected
    analytes: list[RblAnalyte]
    interferents: int | None

    skips_missing_cells: ClassVar[bool] = True

    def takes_new_blank(self) -> bool:
        # An offset has allowed for the blank already.
        return not any(each.readout.offset for each in self.analytes)

    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        measured = is_measured(unknowns.values, ~np.isnan(self.expected.centre))
        readouts = [each.readout for each in self.analytes]
        readings = Readings.blank(len(measured), len(readouts))
        for row in np.flatnonzero(measured):
            (eem,) = without_spikes(unknowns.values[row, None])
            found = read_sample(eem, self.expected, readouts, self.interferents)
            readings = readings.replaced(np.array([row]), found)
            progress((row + 1) / len(measured))
        everywhere = np.ones(len(measured), bool)
        return [
            estimates_of(
                readings.of_analyte(at),
                analyte.line,
                measured,
                [Finding.of(why, verdict, everywhere) for verdict, why in analyte.flaws],
            )
            for at, analyte in enumerate(self.analytes)
        ]


def check_room(interferents: int | None, shape: tuple[int, ...]) -> None:
    if interferents is not None and interferents > (room := most_interferents(shape)):
        raise InvalidInput(
            "too_many_components",
            f"{interferents} interferents were asked for, and {shape[0]} by {shape[1]} wavelengths "
            f"allow {room}. Ask for fewer, or leave `interferents` out.",
        )
