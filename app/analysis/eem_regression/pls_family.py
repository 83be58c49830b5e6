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
from app.solvers.bilinear.expected import Readout, from_standards
from app.solvers.multiway.noise import noise_levels
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.regression.folds import deal_folds, independent_units
from app.solvers.regression.missing_cells import complete_table
from app.solvers.statistics.line import fit_line
from app.solvers.types import Indices, Mask, Progress

_MISFIT_FOLDS = 8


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
    analytes = [_analyte(standards, each) for each in fits]
    units = independent_units(table.values, [standards.samples[row].group for row in table.rows])
    expected = from_standards(
        table, shape, deal_folds(units, _MISFIT_FOLDS), [each.readout for each in analytes]
    )
    predictor: Predictor
    if method.rbl:
        eems = standards.values[table.rows]
        analytes = [
            replace(a, readout=a.readout.without_shrinkage(expected, eems)) for a in analytes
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


def _analyte(standards: Standards, fit: AnalyteFit) -> RblAnalyte:
    model, latent, shape = fit.model, fit.model.latent, standards.grid.shape
    on_channels = latent.response_loadings @ latent.rotations
    # A constructed EEM holds some cells more than once.
    coefficients = np.bincount(model.channels, on_channels, minlength=np.prod(shape))
    known, held_out = np.array([(s.reference, s.cross_validated) for s in fit.standards]).T
    eems, scores = standards.values[fit.rows], model.errors.standard_scores
    leverage = (1 + np.vecdot(scores, scores)) / len(scores)
    noise_variances = noise_levels(eems) ** 2 * (coefficients @ coefficients)
    line = fit_line(known, held_out, noise_variances / np.maximum(1 - leverage, 1 / len(scores)))
    # A regression is centred, so its zero is uncertain even where the line has no intercept.
    at_zero = noise_variances.mean() * (1 + known.mean() ** 2 / known.var()) / len(known)
    if not line.solver[0].any():
        line = replace(line, spectral_covariance=line.spectral_covariance + np.diag([at_zero, 0]))
    fitted = scores @ latent.response_loadings
    response = np.zeros(len(coefficients))
    seen = ~np.isnan(eems).any(axis=0).ravel()
    response[seen] = fitted @ eems.reshape(len(eems), -1)[:, seen] / (fitted @ fitted)
    response[model.channels] = latent.response_loadings @ latent.loadings / np.mean(fitted**2)
    readout = Readout(
        coefficients=coefficients.reshape(shape),
        offset=float(latent.response_mean - on_channels @ latent.centre),
        response=response.reshape(shape),
        reference_variance=float(line.constant_variance + line.relative_variance * known.var()),
    )
    reason = SKILL_REASONS.get(model.skill)
    return RblAnalyte(readout, line, [(SKILL_VERDICTS[model.skill], reason)] if reason else [])
