"""From an assessed recipe to one analyte's stored model and its figures."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.first_order.assessment import Assessed
from app.analysis.first_order.findings import skill_warnings
from app.analysis.first_order.learning import Learnt
from app.analysis.first_order.preparation import examples_of
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas import methods as options
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures, Contender, StandardFit
from app.solvers.regression.boosting import Boosted
from app.solvers.regression.error_model import fit_error_model
from app.solvers.regression.error_profile import fit_error_profile
from app.solvers.regression.latent_model import fit_model
from app.solvers.regression.missing_cells import fit_filler
from app.solvers.statistics.component_choice import root_mean_squares, skill
from app.solvers.statistics.correlation import correlation
from app.solvers.statistics.detection import has_detection_limits
from app.solvers.types import Array, Indices

_SUSPECT = 5.0  # robust standard deviations
_FEWEST_TO_SUSPECT = 15
_MOST_NAMED = 20


@dataclass(frozen=True)
class AnalyteFit:
    model: AnalyteModel
    rows: Indices
    figures: AnalyteFigures
    open_method: options.PlsFamily
    """Without the counts that were chosen for this analyte."""
    standards: list[StandardFit]
    selected: list[float] | None
    leaderboard: list[Contender]
    folds: int
    warnings: list[Reason]
    notes: list[str]


def finish(training: TrainingSet, assessed: Assessed, board: list[Contender]) -> AnalyteFit:
    references, learnt, held_out = training.references, assessed.learnt, assessed.held_out
    error = float(root_mean_squares(held_out - references))
    fitted = learnt.predict(assessed.prepared.spectra[: len(references)])
    rmsec = float(root_mean_squares(fitted - references))
    # The last selection may be less lucky than the folds', and no model beats its own fit.
    model = _model(training, assessed, max(error, rmsec))
    components = model.latent.components
    curve, axis, selected = assessed.errors_by_components, assessed.prepared.axis, learnt.selected
    figures = AnalyteFigures(
        name=training.analyte,
        unit=training.unit,
        range=(references.min(), references.max()),
        standards=len(references),
        components=components,
        rmsec=rmsec,
        rmsecv=error,
        r_squared=1 - (rmsec / references.std()) ** 2,
        r_calibration=correlation(fitted, references),
        r_cross_validation=correlation(held_out, references),
        rmsecv_by_components=None if curve is None else curve.tolist(),
        method=learnt.method,
        preprocessing=list(assessed.steps),
        selected_ranges=None if selected is None else _runs(axis, selected),
        **_test_figures(training, model),
    )
    standards = [
        StandardFit(
            sample_id=id_, analyte=training.analyte, reference=y, fitted=own, cross_validated=held
        )
        for id_, y, own, held in zip(training.ids, references, fitted, held_out, strict=True)
    ]
    return AnalyteFit(
        model=model,
        rows=training.rows,
        figures=figures,
        open_method=next((each.method for each in board if each.chosen), learnt.method),
        standards=standards,
        selected=None if selected is None else axis[selected].tolist(),
        leaderboard=board,
        folds=assessed.folds,
        warnings=_warnings(training, model, held_out),
        notes=training.notes + _notes(training.analyte, learnt, components),
    )


def _model(training: TrainingSet, assessed: Assessed, error: float) -> AnalyteModel:
    """Whatever gives the values, a PLS model over the whole spectrum judges the samples."""
    learnt, prepared, references = assessed.learnt, assessed.prepared, training.references
    examples, constraint = examples_of(prepared, training), training.constraint
    if learnt.selected is not None:
        constraint = partial(np.multiply, np.isin(np.arange(len(prepared.axis)), learnt.selected))
    latent = fit_model(
        examples.spectra, examples.references, components=learnt.components, constraint=constraint
    )
    if not latent.components:
        raise InvalidInput(
            "no_covariance",
            f"Nothing in the spectra varies with '{training.analyte}'. Check that the references "
            "belong to these spectra.",
        )
    spectra = prepared.spectra[: len(references)]
    is_plain = not isinstance(learnt.method, options.Ensemble | options.LocalPls)
    # Held-out errors are nearly independent, until the components use up most of the standards.
    spare = max(1, len(spectra) - latent.components - 1)
    return AnalyteModel(
        channels=training.channels,
        filler=fit_filler(training.spectra),
        chain=prepared.chain,
        selected=learnt.selected,
        regressor=None if is_plain else learnt.regressor,
        latent=latent,
        errors=fit_error_model(
            latent, spectra, references, training.folds, error=error, constraint=constraint
        ),
        profile=fit_error_profile(assessed.held_out, assessed.held_out - references),
        degrees_of_freedom=min(training.independent - 1, spare**2),
        skill=skill(error, spread=references.std(ddof=1), samples=training.independent),
        has_detection_limits=has_detection_limits(references, error=error),
    )


def _notes(analyte: str, learnt: Learnt, components: int) -> list[str]:
    notes = []
    if components < learnt.components and not isinstance(learnt.method, options.LocalPls):
        notes.append(
            f"'{analyte}' has {components} components, not {learnt.components}: "
            "further ones would fit nothing but rounding error."
        )
    if isinstance(learnt.regressor, Boosted) and (dropped := learnt.regressor.rounds_dropped):
        notes.append(
            f"For '{analyte}', {dropped} boosting rounds reached a mean loss of 0.5 and were "
            f"dropped. Members left: {len(learnt.regressor.votes)}."
        )
    return notes


def _runs(axis: Array, selected: Indices) -> list[tuple[float, float]]:
    runs = np.split(selected, np.flatnonzero(np.diff(selected) > 1) + 1)
    return [(axis[run[0]], axis[run[-1]]) for run in runs]


def _test_figures(training: TrainingSet, model: AnalyteModel) -> dict[str, float | None]:
    if (test := training.test) is None:
        return {}
    found = model.value_of(model.chain.apply(test.spectra))
    found, known = found[~np.isnan(found)], test.references[~np.isnan(found)]
    return {
        "test_samples": len(known),
        "rmsep": float(root_mean_squares(found - known)) if len(known) else None,
        "r_prediction": correlation(found, known) if len(known) else None,
    }


def _warnings(training: TrainingSet, model: AnalyteModel, held_out: Array) -> list[Reason]:
    name = training.analyte
    warnings = skill_warnings(name, model.skill)
    sizes = np.abs(held_out - training.references) / model.profile.factor(held_out)
    limit = max(_SUSPECT * 1.48 * np.median(sizes), 1e-6 * training.references.std())
    suspects = [row for row in np.argsort(-sizes)[:_MOST_NAMED] if sizes[row] > limit]
    if suspects and len(sizes) >= _FEWEST_TO_SUSPECT:
        listed = quoted(training.ids[row] for row in suspects)
        message = (
            f"For '{name}', these standards are predicted far worse than the rest, and their "
            f"references may be wrong: {listed}. They were used, and widen the intervals."
        )
        warnings.append(Reason(code="suspect_standard", message=message))
    return warnings
