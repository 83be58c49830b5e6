"""Quantifying unknowns with a multilinear calibration."""

from functools import partial
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from app.analysis.contract import Estimates, Finding, Predictor, Unknowns
from app.analysis.trilinear.estimates import NO_OWN_COMPONENT, POOR_FIT, estimates_of, is_measured
from app.analysis.trilinear.solvers import solve
from app.schemas.multiway_methods import ParafacCalibration, TrilinearCalibration
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.second_order.batch import read_batch
from app.solvers.second_order.joint_fits import Search
from app.solvers.second_order.readings import Readings
from app.solvers.second_order.reference import Reference
from app.solvers.types import Mask, Progress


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
        measured = is_measured(unknowns.values, ~np.isnan(self.reference.samples[0]))
        rows = np.flatnonzero(measured)
        readings = Readings.blank(len(measured), len(self.usable))
        alone = np.zeros(len(measured), bool)
        if rows.size:
            values = without_spikes(unknowns.values if measured.all() else unknowns.values[rows])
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

    def _estimates(self, at: int, readings: Readings, measured: Mask, alone: Mask) -> Estimates:
        flaws = [
            Finding.of(why, "rejected", np.full(len(measured), not sound))
            for why, sound in ((NO_OWN_COMPONENT, self.usable[at]), (POOR_FIT, self.described))
        ]
        estimates = estimates_of(readings, self.reference.lines[at], measured, flaws)
        estimates.diagnostics["fitted_alone"] = np.where(measured, alone, np.nan)
        return estimates
