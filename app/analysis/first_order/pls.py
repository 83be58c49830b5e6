"""Calibration by the PLS family: one validated model for each analyte."""

from collections import Counter
from typing import Literal

import numpy as np

from app.analysis.contract import Estimates, Fitted, Predictor, Standards, Unknowns
from app.analysis.first_order import auto
from app.analysis.first_order.analyte_fit import AnalyteFit, finish
from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.assessment import Recipe, assess
from app.analysis.first_order.training_set import Layout, training_set
from app.schemas.base import Schema
from app.schemas.calibration_reports import CalibrationReport, Contender
from app.schemas.methods import PlsFamily
from app.schemas.specifications import CalibrationSpecification, Validation
from app.schemas.spectrum_steps import SpectrumStep
from app.solvers.types import Progress, part_of


class PlsPredictor(Predictor):
    family: Literal["pls"] = "pls"
    models: list[AnalyteModel]

    def predict(self, unknowns: Unknowns, progress: Progress) -> list[Estimates]:
        spectra = unknowns.values.reshape(len(unknowns.values), -1)
        # A wild spectrum may overflow; it is then beyond every limit, and rejected.
        with np.errstate(over="ignore", invalid="ignore"):
            return [model.estimate(spectra) for model in self.models]

    def operations_per_sample(self) -> int:
        return sum(model.operations_per_sample() for model in self.models)


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    fits = fit_analytes(standards, specification, progress)
    return Fitted(
        PlsPredictor(models=[each.model for each in fits]), report_on(fits, specification)
    )


def fit_analytes(
    standards: Standards,
    specification: CalibrationSpecification,
    progress: Progress,
    layout: Layout | None = None,
) -> list[AnalyteFit]:
    method, asked, fits = specification.method, specification.preprocessing, []
    steps = [step for step in asked or [] if isinstance(step, SpectrumStep)]
    for at in range(len(standards.analytes)):
        training = training_set(standards, at, specification.validation, layout)
        advance = part_of(progress, at, len(standards.analytes))
        board: list[Contender] = []
        if isinstance(method, PlsFamily):
            assessed = assess(training, Recipe(steps, method), advance)
        else:
            assessed, board = auto.choose(training, None if asked is None else steps, advance)
        fits.append(finish(training, assessed, board))
    return fits


def report_on(fits: list[AnalyteFit], specification: CalibrationSpecification) -> CalibrationReport:
    figures, notes = [each.figures for each in fits], [note for each in fits for note in each.notes]
    method: Schema = specification.method
    steps = specification.preprocessing
    if not isinstance(method, PlsFamily):
        chosen = Counter(
            (each.open_method, tuple(each.figures.preprocessing or ())) for each in fits
        )
        (method, commonest), _ = chosen.most_common(1)[0]
        steps = list(commonest)
        if len(chosen) > 1:
            notes.append(
                "The analytes differ in their method. This is the commonest; see `analytes`."
            )
    # One setting can only stand for the whole calibration where the analytes agree on it.
    if len(resolved := {each.method for each in figures}) == 1:
        method = resolved.pop() or method
    validation = specification.validation or Validation()
    folds = validation.folds or max(each.folds for each in fits)
    return CalibrationReport(
        method=method,
        validation=validation.model_copy(update={"folds": folds}),
        preprocessing=steps,
        analytes=figures,
        standards=[standard for each in fits for standard in each.standards],
        selected_wavelengths={f.figures.name: f.selected for f in fits if f.selected is not None},
        leaderboard=[contender for each in fits for contender in each.leaderboard],
        warnings=[warning for each in fits for warning in each.warnings],
        notes=notes,
    )
