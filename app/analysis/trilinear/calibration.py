"""The multilinear methods as second-order calibrations."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from app.analysis.contract import Fitted, Standards
from app.analysis.trilinear import description
from app.analysis.trilinear.analyte_line import fit_analyte
from app.analysis.trilinear.backgrounds import with_backgrounds
from app.analysis.trilinear.checks import check_resolvable
from app.analysis.trilinear.estimates import MOST_STANDARDS_MISFIT, POOR_FIT
from app.analysis.trilinear.predictor import TrilinearPredictor
from app.analysis.trilinear.resolution import Resolution, resolve
from app.errors import InvalidInput
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.multiway_methods import TrilinearCalibration
from app.schemas.specifications import CalibrationSpecification
from app.solvers.columns import congruence
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.starts import room_in
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.second_order.assignment import assign_components
from app.solvers.second_order.influence import score_variances
from app.solvers.second_order.reference import build_reference, usual_misfit
from app.solvers.second_order.weighting import sample_weights, weighted
from app.solvers.types import Progress

_PROPORTIONAL = 0.9999


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    method = specification.method
    assert isinstance(method, TrilinearCalibration)
    check_resolvable(standards.values, standards.samples)
    _check_count(standards.analytes, method)
    check_design(standards)
    standards = replace(standards, values=without_spikes(standards.values))
    weights = sample_weights(standards.values)
    background = np.array([sample.role == "background" for sample in standards.samples])
    resolution = resolve(
        weighted(standards.values, weights),
        standards.grid,
        method,
        fewest=method.components or len(standards.analytes),
        fixed=method.components is not None and not background.any(),
        weights=weights,
        progress=progress,
    )
    as_fitted = resolution.chosen.fit.factors
    _check_room(resolution, method)
    factors = replace(as_fitted, scores=as_fitted.scores / weights[:, None])
    components = assign_components(factors.scores, standards.references)
    point = Point(resolution.data, UNCONSTRAINED, factors.profiles)
    variances = score_variances(point, components) / weights[:, None] ** 2
    lines = [
        fit_analyte(standards, at, factors, component, variances[:, at], specification.validation)
        for at, component in enumerate(components.tolist())
    ]
    if background.any():
        scores = factors.scores[background][:, components]
        lines = list(map(with_backgrounds, lines, scores.T, variances[background].T))
    reference = build_reference(
        resolution.values,
        weights,
        as_fitted,
        components,
        [(each.rows, each.line) for each in lines],
        resolution.chosen.misfit,
    )
    method = resolution.settled(method)
    figures = description.figures(resolution.data, resolution.chosen)
    diagnostics = description.diagnostics(
        resolution, standards.grid, standards.samples, weights=weights
    )
    poor_fit = (
        [POOR_FIT]
        if usual_misfit(resolution.chosen.misfit, weights) > MOST_STANDARDS_MISFIT
        else []
    )
    report = CalibrationReport(
        method=method,
        validation=specification.validation,
        analytes=[each.figures for each in lines],
        standards=[standard for each in lines for standard in each.standards],
        profiles=description.profiles(factors, standards.grid, standards.samples),
        fit=figures,
        diagnostics=diagnostics,
        warnings=description.warnings(factors, figures, diagnostics)
        + poor_fit
        + [warning for each in lines for warning in each.warnings],
        notes=resolution.notes,
    )
    predictor = TrilinearPredictor(
        method=method,
        reference=reference,
        usable=[each.usable for each in lines],
        described=not poor_fit,
    )
    return Fitted(predictor, report)


def _check_count(names: list[str], method: TrilinearCalibration) -> None:
    if method.components is not None and method.components < len(names):
        raise InvalidInput(
            "too_few_components",
            f"{method.components} component(s) cannot describe {len(names)} analytes, as each "
            "needs its own. Ask for more, or leave `components` out.",
        )


def check_design(standards: Standards) -> None:
    names, references = standards.analytes, standards.references
    for name, column in zip(names, references.T, strict=True):
        if not np.nan_to_num(column).any():
            raise InvalidInput(
                "constant_reference",
                f"'{name}' is zero in every standard. Add one that holds it, or leave it out.",
            )
    amounts = np.nan_to_num(references)
    alike = congruence(amounts, amounts)
    for one, other in combinations(range(len(names)), 2):
        if alike[one, other] > _PROPORTIONAL:
            raise InvalidInput(
                "proportional_analytes",
                f"'{names[one]}' and '{names[other]}' are in the same ratio in every standard, so "
                "their spectra cannot be told apart. Add a standard with another ratio.",
            )


def _check_room(resolution: Resolution, method: TrilinearCalibration) -> None:
    room = room_in(resolution.values.shape[1:]) - resolution.chosen.fit.factors.components
    if method.interferents is not None and method.interferents > room:
        raise InvalidInput(
            "too_many_components",
            f"{method.interferents} interferents were asked for, and these axes leave room "
            f"for {room}. Ask for fewer, or leave `interferents` out.",
        )
