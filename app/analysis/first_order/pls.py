"""Calibration by partial least squares: one validated PLS1 model for each analyte."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from app.analysis.contract import Estimates, Fitted, Predictor, Standards, Unknowns
from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.component_search import search_components
from app.analysis.first_order.findings import SKILL_REASONS
from app.analysis.first_order.training_set import Layout, TrainingSet, training_set
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures, CalibrationReport, StandardFit
from app.schemas.methods import PlsFamily
from app.schemas.specifications import CalibrationSpecification, Validation
from app.solvers.regression.error_model import fit_error_model
from app.solvers.regression.folds import count_of
from app.solvers.regression.latent_model import fit_model
from app.solvers.statistics.component_choice import skill
from app.solvers.statistics.correlation import correlation
from app.solvers.statistics.detection import has_detection_limits
from app.solvers.types import Indices, Progress, part_of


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


@dataclass(frozen=True)
class AnalyteFit:
    model: AnalyteModel
    rows: Indices
    figures: AnalyteFigures
    standards: list[StandardFit]
    folds: int
    notes: list[str]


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
    method, count = specification.method, len(standards.analytes)
    assert isinstance(method, PlsFamily)
    sets = (training_set(standards, at, specification.validation, layout) for at in range(count))
    return [
        _fit_analyte(each, method, part_of(progress, at, count)) for at, each in enumerate(sets)
    ]


def report_on(fits: list[AnalyteFit], specification: CalibrationSpecification) -> CalibrationReport:
    method, validation = specification.method, specification.validation
    # One count can only stand for the whole calibration where the analytes agree on it.
    if len(chosen := {each.figures.components for each in fits}) == 1:
        method = method.model_copy(update={"components": chosen.pop()})
    return CalibrationReport(
        method=method,
        validation=validation or Validation(folds=max(each.folds for each in fits)),
        scatter=specification.scatter,
        preprocessing=specification.preprocessing,
        analytes=[each.figures for each in fits],
        standards=[standard for each in fits for standard in each.standards],
        warnings=[warning for each in fits for warning in _warnings(each)],
        notes=[note for each in fits for note in each.notes],
    )


def _fit_analyte(training: TrainingSet, method: PlsFamily, progress: Progress) -> AnalyteFit:
    spectra, references, constraint = training.spectra, training.references, training.constraint
    search = search_components(training, method, part_of(progress, 0, 2))
    latent = fit_model(spectra, references, components=search.components, constraint=constraint)
    if not latent.components:
        raise InvalidInput(
            "no_covariance",
            f"Nothing in the spectra varies with '{training.analyte}'. Check that the references "
            "belong to these spectra.",
        )
    errors = fit_error_model(
        latent, spectra, references, training.folds, error=search.error, constraint=constraint
    )
    progress(1)
    model = AnalyteModel(
        channels=training.channels,
        latent=latent,
        errors=errors,
        degrees_of_freedom=training.independent - 1,
        skill=skill(search.error, spread=references.std(ddof=1), samples=training.independent),
        has_detection_limits=has_detection_limits(references, error=search.error),
    )
    fitted = latent.estimate(errors.standard_scores)
    rmsec = float(np.sqrt(np.mean((fitted - references) ** 2)))
    figures = AnalyteFigures(
        name=training.analyte,
        unit=training.unit,
        range=(references.min(), references.max()),
        standards=len(references),
        components=latent.components,
        rmsec=rmsec,
        rmsecv=search.error,
        r_squared=1 - (rmsec / references.std()) ** 2,
        r_calibration=correlation(fitted, references),
        r_cross_validation=correlation(search.predictions, references),
        rmsecv_by_components=search.errors.tolist(),
    )
    standards = [
        StandardFit(
            sample_id=id_, analyte=training.analyte, reference=y, fitted=own, cross_validated=held
        )
        for id_, y, own, held in zip(
            training.ids, references, fitted, search.predictions, strict=True
        )
    ]
    notes = list(training.notes)
    if latent.components < search.components:
        notes.append(
            f"'{training.analyte}' has {latent.components} components, not {search.components}: "
            "further ones would fit nothing but rounding error."
        )
    return AnalyteFit(model, training.rows, figures, standards, count_of(training.folds), notes)


def _warnings(fit: AnalyteFit) -> list[Reason]:
    if not (reason := SKILL_REASONS.get(fit.model.skill)):
        return []
    return [Reason(code=reason.code, message=f"'{fit.figures.name}': {reason.message}")]
