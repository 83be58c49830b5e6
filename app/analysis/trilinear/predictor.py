"""Quantifying unknown EEMs with a trilinear calibration."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.trilinear.findings import judge
from app.analysis.trilinear.solvers import solve
from app.schemas.base import Reason
from app.schemas.methods import ParafacCalibration, TrilinearCalibration
from app.solvers.second_order.batch import read_batch
from app.solvers.second_order.budget import error_budget
from app.solvers.second_order.ladder import Search
from app.solvers.second_order.readings import Readings
from app.solvers.second_order.reference import Reference
from app.solvers.types import Mask, Progress

_LEAST_COVERAGE = 0.25  # of the calibration's cells

POOR_FIT = Reason(
    code="standards_not_described",
    message="The components leave over a tenth of the standards' signal unexplained. Use more "
    "components or more standards, or subtract a solvent blank.",
)


class TrilinearPredictor(Predictor):
    family: Literal["trilinear"] = "trilinear"
    method: TrilinearCalibration = Field(discriminator="name")
    reference: Reference
    usable: list[bool]
    described: bool

    skips_missing_cells: ClassVar[bool] = True

    def takes_new_blank(self) -> bool:
        # An intercept has allowed for the blank already.
        return not any(line.solver[0].any() for line in self.reference.lines)

    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        measured = self._measured(unknowns)
        rows = np.flatnonzero(measured)
        readings = Readings.blank(len(measured), len(self.usable))
        alone = np.zeros(len(measured), bool)
        if rows.size:
            values = unknowns.values if measured.all() else unknowns.values[rows]
            method, search, solver = self.method, Search(self.method.interferents), None
            if isinstance(method, ParafacCalibration):
                search = Search(
                    method.interferents, method.nonnegative, method.tolerance, method.max_iterations
                )
            else:
                solver = partial(solve, method)
            found, lone = read_batch(
                self.reference, values, search, solver=solver, progress=progress
            )
            readings = readings.replaced(rows, found)
            alone[rows[lone]] = True
        return [
            self._estimates(at, readings.of_analyte(at), measured, alone)
            for at in range(len(self.usable))
        ]

    def _measured(self, unknowns: Unknowns) -> Mask:
        seen = ~np.isnan(self.reference.samples[0])
        kept = (each[seen & ~np.isnan(each)] for each in unknowns.values)
        return np.array(
            [cells.size >= _LEAST_COVERAGE * seen.sum() and np.ptp(cells) > 0 for cells in kept]
        )

    def _estimates(self, at: int, readings: Readings, measured: Mask, alone: Mask) -> Estimates:
        budget = error_budget(readings, self.reference.lines[at])
        findings = [
            Finding(
                "empty_spectrum",
                "rejected",
                "The spectrum is constant, or too much of it is missing.",
                ~measured,
            ),
            Finding(
                "no_own_component",
                "rejected",
                "No component of the calibration rises with this analyte.",
                np.full(len(measured), not self.usable[at]),
            ),
            Finding(
                POOR_FIT.code,
                "rejected",
                POOR_FIT.message,
                np.full(len(measured), not self.described),
            ),
            *judge(readings, budget),
        ]
        return Estimates(
            value=readings.value,
            standard_error=budget.standard_error,
            degrees_of_freedom=budget.degrees_of_freedom,
            blank_error=budget.blank_error,
            blank_degrees_of_freedom=budget.blank_degrees_of_freedom,
            noise_error=budget.noise_error,
            findings=findings,
            diagnostics={
                "interferents": readings.interferents,
                "sensitivity": readings.sensitivity,
                "selectivity": readings.selectivity,
                "profile_match": readings.profile_match,
                "noise": readings.noise,
                "misfit": readings.misfit,
                "disagreement": np.sqrt(readings.disagreement),
                "fitted_alone": np.where(measured, alone, np.nan),
            },
        )
