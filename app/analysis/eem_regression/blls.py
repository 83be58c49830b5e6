"""Bilinear least squares: profiles from the known concentrations, and then the same residual
bilinearisation as the PLS family."""

from dataclasses import replace

import numpy as np

from app.analysis.contract import Fitted, Standards
from app.analysis.eem_regression.predictor import RblAnalyte, RblPredictor, check_room
from app.analysis.trilinear import description
from app.analysis.trilinear.analyte_line import AnalyteLine, fit_analyte
from app.analysis.trilinear.calibration import check_design
from app.analysis.trilinear.checks import check_resolvable, check_two_ways
from app.analysis.trilinear.estimates import MOST_STANDARDS_MISFIT, NO_OWN_COMPONENT, POOR_FIT
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.calibration_reports import CalibrationReport
from app.schemas.methods import Blls
from app.schemas.specifications import CalibrationSpecification
from app.solvers.bilinear.expected import Readout, from_profiles
from app.solvers.bilinear.landscapes import profiles_of, pure_landscapes
from app.solvers.multiway.misfit import measure_misfit
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.observations import observe
from app.solvers.preprocessing.spikes import without_spikes
from app.solvers.second_order.influence import score_variances
from app.solvers.second_order.reference import usual_misfit
from app.solvers.second_order.weighting import sample_weights
from app.solvers.types import Array, Progress


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    method, count = specification.method, len(standards.analytes)
    assert isinstance(method, Blls)
    check_two_ways(method.name, standards.grid)
    _check_components(method, count)
    standards, notes = _fully_known(standards)
    check_resolvable(standards.values, standards.samples)
    check_design(standards)
    check_room(method.interferents, standards.grid.shape)
    weights = sample_weights(standards.values)
    weighted = standards.values * weights[:, None, None]
    landscapes = pure_landscapes(weighted, standards.references * weights[:, None])
    if not (seen := ~np.isnan(landscapes[0])).any():
        raise InvalidInput(
            "too_few_standards",
            f"The concentrations in these standards cannot tell {count} analytes apart. Add "
            "standards in other ratios.",
        )
    data = observe(np.where(seen, weighted, np.nan))
    point = Point(data, UNCONSTRAINED, profiles_of(landscapes))
    factors = replace(point.factors, scores=point.scores / weights[:, None])
    variances = score_variances(point, np.arange(count)) / weights[:, None] ** 2
    lines = [
        fit_analyte(standards, at, factors, at, variances[:, at], specification.validation)
        for at in range(count)
    ]
    misfit = measure_misfit(data, point.factors)
    usual = usual_misfit(misfit, weights)
    poor_fit = [POOR_FIT] if usual > MOST_STANDARDS_MISFIT else []
    noise = float(np.mean(misfit.residual / misfit.cells / weights**2))
    patterns = factors.patterns() * seen.ravel()
    to_scores = np.linalg.pinv(patterns).T
    predictor = RblPredictor(
        expected=from_profiles(factors, seen, usual, noise),
        analytes=[
            RblAnalyte(
                _readout(each, *(rows[at].reshape(seen.shape) for rows in (to_scores, patterns))),
                each.line,
                [("rejected", why) for why in poor_fit + [NO_OWN_COMPONENT] * (not each.usable)],
            )
            for at, each in enumerate(lines)
        ],
        interferents=method.interferents,
    )
    report = CalibrationReport(
        method=method.model_copy(update={"components": count}),
        validation=specification.validation,
        analytes=[each.figures for each in lines],
        standards=[standard for each in lines for standard in each.standards],
        profiles=description.profiles(factors, standards.grid, standards.samples),
        warnings=poor_fit + [warning for each in lines for warning in each.warnings],
        notes=notes,
    )
    return Fitted(predictor, report)


def _check_components(method: Blls, analytes: int) -> None:
    if method.components not in (None, analytes):
        raise InvalidInput(
            "too_few_components" if (method.components or 0) < analytes else "too_many_components",
            f"`blls` has one component for each analyte, which makes {analytes}, and "
            f"{method.components} were asked for. Leave `components` out, or use `parafac`.",
        )


def _fully_known(standards: Standards) -> tuple[Standards, list[str]]:
    """The standards in which every analyte is known, and a note on the others."""
    known = ~np.isnan(standards.references).any(axis=1)
    if not known.any():
        raise InvalidInput(
            "incomplete_references",
            "`blls` needs standards in which every analyte is known, and one that is left out is "
            "unknown, not zero. Give the zeros, or use `parafac`.",
        )
    others = quoted(standards.samples[row].id for row in np.flatnonzero(~known))
    kept = replace(
        standards,
        samples=[standards.samples[row] for row in np.flatnonzero(known)],
        values=without_spikes(standards.values[known]),
        references=standards.references[known],
    )
    return kept, [f"Not used, as some analyte is unknown in them: {others}."] if others else []


def _readout(analyte: AnalyteLine, to_score: Array, pattern: Array) -> Readout:
    slope, intercept = analyte.figures.slope, analyte.figures.intercept
    assert slope is not None
    assert intercept is not None
    # The line holds the standards' scatter already, and one analyte's does not reach another.
    return Readout(to_score / slope, -intercept / slope, pattern * slope, reference_variance=0.0)
