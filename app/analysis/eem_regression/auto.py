"""Choosing a method for EEMs and arrays."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from app.analysis.contract import Fitted, Standards
from app.analysis.eem_regression import pls_family
from app.analysis.trilinear import calibration as trilinear
from app.analysis.trilinear.estimates import NO_OWN_COMPONENT, POOR_FIT
from app.errors import InvalidInput
from app.schemas.methods import Npls, Upls
from app.schemas.multiway_methods import ParafacCalibration
from app.schemas.specifications import CalibrationSpecification
from app.solvers.regression.folds import independent_units
from app.solvers.types import Progress, part_of

_FEWEST_TO_REGRESS = 8  # standards of each analyte; validating fewer says too little
_CLOSE_LINE = 0.15  # the median analyte's error, over the spread of its references
# PARAFAC copes with interferents, which validation on standards cannot show.
_CLEARLY_BETTER = 0.75
_MULTIWAY_MARGIN = 0.9  # N-PLS takes more components, and a smaller lead is chance
_FATAL = (NO_OWN_COMPONENT.code, POOR_FIT.code)


def fit(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    if specification.preprocessing:
        why = "A constructed EEM is for the PLS family, so PARAFAC was not tried."
        return _noted(_best_regression(standards, specification, progress), why)
    as_parafac = specification.model_copy(update={"method": ParafacCalibration()})
    if len(standards.grid.axes) > 2:
        why = "`auto` chose parafac, the one method for samples with more than two axes."
        return _noted(trilinear.fit(standards, as_parafac, progress), why)

    def regress() -> Fitted:
        return _best_regression(standards, specification, part_of(progress, 1, 2))

    try:
        parafac = trilinear.fit(standards, as_parafac, part_of(progress, 0, 2))
    except InvalidInput as refusal:
        if (best := _if_possible(standards, regress)) is None:
            raise
        return _noted(best, f"PARAFAC was not possible: {refusal.detail}")
    faults = [each.code for each in parafac.report.warnings if each.code in _FATAL]
    error = _relative_error(parafac, standards)
    if not faults and error <= _CLOSE_LINE:
        return _noted(parafac, "`auto` chose parafac: each analyte has a component of its own.")
    if (best := _if_possible(standards, regress)) is None:
        return _noted(parafac, "`auto` chose parafac: these standards cannot validate a PLS model.")
    if faults:
        return _noted(best, f"PARAFAC does not suit these data ({faults[0]}).")
    compared = f"PARAFAC's error is {error:.1%} of the references' spread"
    if (rival := _relative_error(best, standards)) < _CLEARLY_BETTER * error:
        return _noted(best, f"{compared}, so an analyte has no component of its own.")
    return _noted(parafac, f"`auto` chose parafac: {compared}, and at best {rival:.1%} with PLS.")


def _if_possible(standards: Standards, regress: Callable[[], Fitted]) -> Fitted | None:
    units = independent_units(standards.values, [None] * len(standards.values))
    counts = (len(np.unique(units[~np.isnan(column)])) for column in standards.references.T)
    if min(counts) < _FEWEST_TO_REGRESS:
        return None
    try:
        return regress()
    except InvalidInput:
        return None


def _best_regression(
    standards: Standards, specification: CalibrationSpecification, progress: Progress
) -> Fitted:
    """Without `rbl`: where the standards are not trilinear, an interferent need not be either."""
    methods = (Upls(), Npls())
    fits = [
        pls_family.fit(
            standards,
            specification.model_copy(update={"method": method}),
            part_of(progress, at, len(methods)),
        )
        for at, method in enumerate(methods)
    ]
    errors = [_relative_error(each, standards) for each in fits]
    best = int(errors[1] < _MULTIWAY_MARGIN * errors[0])
    listed = ", ".join(f"{m.name} {error:.1%}" for m, error in zip(methods, errors, strict=True))
    return _noted(
        fits[best],
        f"`auto` chose {methods[best].name}, by its cross-validated error over the references' "
        f"spread ({listed}). A sample with an uncalibrated interferent will be rejected.",
    )


def _relative_error(fitted: Fitted, standards: Standards) -> float:
    errors = np.array([each.rmsecv or each.rmsec or 0 for each in fitted.report.analytes])
    spreads = np.nanstd(standards.references, axis=0)
    return float(
        np.median(np.divide(errors, spreads, out=np.zeros(len(errors)), where=spreads > 0))
    )


def _noted(fitted: Fitted, note: str) -> Fitted:
    report = fitted.report.model_copy(update={"notes": [note, *fitted.report.notes]})
    return replace(fitted, report=report)
