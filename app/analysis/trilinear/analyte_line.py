"""One analyte's calibration line: its fit, its validation, and the standards that spoil it."""

from dataclasses import dataclass

import numpy as np

from app.analysis.contract import Standards
from app.analysis.trilinear.suspects import suspect_rows
from app.analysis.wording import quoted, that_apply
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.calibration_reports import AnalyteFigures, StandardFit
from app.schemas.specifications import Validation
from app.solvers.multiway.trilinear import Factors
from app.solvers.regression.folds import count_of, deal_folds, independent_units
from app.solvers.statistics.agreement import root_mean_square
from app.solvers.statistics.line import ASSUMED_SCATTER, Line, fit_line, with_assumed_scatter
from app.solvers.types import Array, Indices

_DEFAULT_FOLDS = 10
_USELESS = 0.5  # error over the spread of the references


@dataclass(frozen=True)
class AnalyteLine:
    rows: Indices
    line: Line
    figures: AnalyteFigures
    standards: list[StandardFit]
    warnings: list[Reason]
    usable: bool


def fit_analyte(
    standards: Standards,
    at: int,
    factors: Factors,
    component: int,
    score_variances: Array,
    validation: Validation | None,
) -> AnalyteLine:
    """`factors` has the scores of the unweighted standards."""
    name = standards.analytes[at]
    rows = np.flatnonzero(~np.isnan(standards.references[:, at]))
    known, scores = standards.references[rows, at], factors.scores[rows, component]
    variances = score_variances[rows]
    line = fit_line(known, scores, variances)
    if (levels := np.count_nonzero(np.unique(known))) == 1:
        line = with_assumed_scatter(line)
    intercept, slope = line.solver @ scores
    if not abs(slope) > 0:
        raise InvalidInput("no_signal", f"The standards of '{name}' show no signal from it.")
    fitted = (scores - intercept) / slope
    folds = _folds(standards, rows, known, validation)
    held_out = _held_out(known, scores, variances, folds)
    rmsec = root_mean_square(fitted - known) if len(rows) > 1 else None
    rmsecv = None if held_out is None else root_mean_square(held_out - known)
    one_level = known.min() == known.max()
    spread = np.abs(known).mean() if len(np.unique(known)) < 4 else known.std()
    usable = bool(slope > 0) and (rmsec or 0) < _USELESS * spread
    ids = [standards.samples[row].id for row in rows]
    return AnalyteLine(
        rows=rows,
        line=line,
        figures=AnalyteFigures(
            name=name,
            unit=standards.units[at],
            range=(min(0, known.min()) if one_level else known.min(), known.max()),
            standards=len(rows),
            components=factors.components,
            rmsec=rmsec,
            rmsecv=rmsecv,
            r_squared=None if one_level or rmsec is None else 1 - (rmsec / known.std()) ** 2,
            component=component,
            slope=slope,
            intercept=intercept,
        ),
        standards=[
            StandardFit(
                sample_id=ids[k],
                analyte=name,
                reference=known[k],
                fitted=fitted[k],
                cross_validated=None if held_out is None else held_out[k],
            )
            for k in range(len(rows))
        ],
        warnings=_warnings(
            name, int(levels), usable, [ids[k] for k in suspect_rows(known, scores, variances)]
        ),
        usable=usable,
    )


def _folds(
    standards: Standards, rows: Indices, known: Array, validation: Validation | None
) -> Indices:
    units = independent_units(
        standards.values[rows], [standards.samples[row].group for row in rows]
    )
    if validation and validation.test_fraction:
        raise InvalidInput(
            "invalid_validation",
            "`test_fraction` is for the PLS family. Validate this method on a set of its own.",
        )
    if validation is None or validation.folds is None:
        return deal_folds(units, _DEFAULT_FOLDS, order_by=known)
    if validation.folds == "loo":
        return units
    if validation.folds > count_of(units):
        raise InvalidInput(
            "too_many_folds",
            f"{validation.folds} folds were asked for, and there are only {count_of(units)} "
            "independent standards. Ask for fewer, or for 'loo'.",
        )
    return deal_folds(units, validation.folds, order_by=known)


def _held_out(known: Array, scores: Array, variances: Array, folds: Indices) -> Array | None:
    """Each standard read from a line without its fold. The profiles are not refitted."""
    predictions = np.empty(len(known))
    for fold in range(count_of(folds)):
        kept = folds != fold
        if not known[kept].any():
            return None
        intercept, slope = (
            fit_line(known[kept], scores[kept], variances[kept]).solver @ scores[kept]
        )
        if not abs(slope) > 0:
            return None
        predictions[~kept] = (scores[~kept] - intercept) / slope
    return predictions


def _warnings(name: str, levels: int, usable: bool, suspects: list[str]) -> list[Reason]:
    listed = quoted(suspects)
    signs_of_trouble = {
        "no_own_component": not usable
        and f"No component rises with '{name}', so its results will be rejected. Check the "
        "references, or use a method of the PLS family.",
        "single_standard": levels == 1
        and f"'{name}' rests on one concentration, which cannot show the error of preparing a "
        f"solution. The intervals assume {ASSUMED_SCATTER:.0%}.",
        "suspect_standard": suspects
        and f"For '{name}', these standards are far off the line of the others and may be "
        f"mislabelled: {listed}. They were used, and widen the intervals.",
    }
    return that_apply(signs_of_trouble)
