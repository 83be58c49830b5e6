"""U-PLS and N-PLS calibration of EEMs, with or without residual bilinearisation."""

from dataclasses import replace

import numpy as np

from app.analysis.contract import Fitted, Predictor, Standards
from app.analysis.eem_regression.constructed import construct
from app.analysis.eem_regression.predictor import RblAnalyte, RblPredictor, check_room
from app.analysis.eem_regression.screened import ScreenedPredictor
from app.analysis.first_order import pls
from app.analysis.first_order.analyte_fit import AnalyteFit
from app.analysis.first_order.findings import SKILL_REASONS, SKILL_VERDICTS
from app.analysis.first_order.training_set import Layout
from app.analysis.trilinear.checks import check_resolvable, check_two_ways
from app.errors import InvalidInput
from app.schemas.methods import Npls, Upls
from app.schemas.preprocessing import ConstructedEem
from app.schemas.specifications import CalibrationSpecification
from app.solvers.bilinear.expected import Expected, Readout, from_standards
from app.solvers.multiway.noise import noise_levels
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.regression.folds import count_of, deal_folds, independent_units
from app.solvers.regression.missing_cells import complete_table
from app.solvers.statistics.line import fit_line, with_assumed_scatter
from app.solvers.types import Array, Indices, Mask, Progress

_MISFIT_FOLDS = 8
_SPARE_STANDARDS = 3


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    method, shape = specification.method, standards.grid.shape
    assert isinstance(method, Upls | Npls)
    check_two_ways(method.name, standards.grid)
    cells = np.arange(np.prod(shape)).reshape(shape)
    if (step := _construction(specification)) is not None:
        cells, step = construct(standards, step)
        specification = specification.model_copy(update={"preprocessing": [step]})
    layout = Layout(cells, is_multiway=isinstance(method, Npls))
    check_resolvable(standards.values, standards.samples)
    check_room(method.interferents, shape)
    if method.rbl:
        standards = replace(standards, values=without_spikes(standards.values))
    table = complete_table(standards.values.reshape(len(standards.values), -1))
    # A regression may only use the cells in which interferents can be looked for.
    shared = _marked(table.channels, shape)
    standards = replace(standards, values=np.where(shared, standards.values, np.nan))
    fits = pls.fit_analytes(standards, specification, progress, layout)
    readouts = [_readout(standards, each) for each in fits]
    units = independent_units(table.values, [standards.samples[row].group for row in table.rows])
    expected = from_standards(table, shape, deal_folds(units, _MISFIT_FOLDS), readouts)
    predictor: Predictor
    if method.rbl:
        eems = standards.values[table.rows]
        analytes = [
            _for_rbl(standards, *each, expected, eems) for each in zip(fits, readouts, strict=True)
        ]
        predictor = RblPredictor(
            expected=expected, analytes=analytes, interferents=method.interferents
        )
    else:
        regression = pls.PlsPredictor(models=[each.model for each in fits])
        predictor = ScreenedPredictor(
            regression=regression, expected=expected, used=_marked(cells, shape)
        )
    return Fitted(predictor, pls.report_on(fits, specification))


def _construction(specification: CalibrationSpecification) -> ConstructedEem | None:
    steps = [s for s in specification.preprocessing or [] if isinstance(s, ConstructedEem)]
    if len(steps) > 1:
        raise InvalidInput("repeated_step", "`constructed_eem` is listed twice. Give it once.")
    return steps[0] if steps else None


def _marked(cells: Indices, shape: tuple[int, ...]) -> Mask:
    return np.isin(np.arange(np.prod(shape)), cells).reshape(shape)


def _readout(standards: Standards, fit: AnalyteFit) -> Readout:
    model, latent, shape = fit.model, fit.model.latent, standards.grid.shape
    on_channels = latent.response_loadings @ latent.rotations
    # A constructed EEM holds some cells more than once.
    coefficients = np.bincount(model.channels, on_channels, minlength=np.prod(shape))
    eems, fitted = (
        standards.values[fit.rows],
        model.errors.standard_scores @ latent.response_loadings,
    )
    response = np.zeros(len(coefficients))
    seen = ~np.isnan(eems).any(axis=0).ravel()
    response[seen] = fitted @ eems.reshape(len(eems), -1)[:, seen] / (fitted @ fitted)
    response[model.channels] = latent.response_loadings @ latent.loadings / np.mean(fitted**2)
    return Readout(
        coefficients=coefficients.reshape(shape),
        offset=float(latent.response_mean - on_channels @ latent.centre),
        response=response.reshape(shape),
        reference_variance=0.0,
    )


def _for_rbl(
    standards: Standards, fit: AnalyteFit, readout: Readout, expected: Expected, everyone: Array
) -> RblAnalyte:
    known, held_out = np.array([(s.reference, s.cross_validated) for s in fit.standards]).T
    eems, scores = standards.values[fit.rows], fit.model.errors.standard_scores
    leverage = (1 + np.vecdot(scores, scores)) / len(scores)
    noise_variances = noise_levels(eems) ** 2 * np.sum(readout.coefficients**2)
    readout = readout.without_shrinkage(expected, everyone)
    if _leverage_will_do(standards, fit, len(expected.basis)):
        # Cross-validation counts that shrinkage as error.
        held_out = readout.left_out(expected, eems, known)
    line = fit_line(known, held_out, noise_variances / np.maximum(1 - leverage, 1 / len(scores)))
    # A regression is centred, so its zero is uncertain even where the line has no intercept.
    at_zero = noise_variances.mean() * (1 + known.mean() ** 2 / known.var()) / len(known)
    if not line.solver[0].any():
        line = replace(line, spectral_covariance=line.spectral_covariance + np.diag([at_zero, 0]))
    scatter = float(line.constant_variance + line.relative_variance * known.var())
    solutions = count_of(independent_units(standards.references[fit.rows], [None] * len(known)))
    if (spare := solutions - fit.model.latent.components - 1) < 1:
        line = with_assumed_scatter(line)  # the model can fit each solution's own error
    elif solutions < len(known):  # validation has had scans of one solution on both sides
        line = replace(line, degrees_of_freedom=min(line.degrees_of_freedom, spare))
    skill = fit.model.skill
    flaws = [(SKILL_VERDICTS[skill], SKILL_REASONS[skill])] if skill in SKILL_REASONS else []
    return RblAnalyte(replace(readout, reference_variance=scatter), line, flaws)


def _leverage_will_do(standards: Standards, fit: AnalyteFit, directions: int) -> bool:
    """For a regression within the expected signal, on standards of which none repeats another."""
    groups = [standards.samples[row].group for row in fit.rows]
    preparations = count_of(independent_units(standards.references[fit.rows], groups))
    is_within = fit.model.latent.components <= directions <= len(groups) - _SPARE_STANDARDS
    return is_within and preparations == len(groups)
