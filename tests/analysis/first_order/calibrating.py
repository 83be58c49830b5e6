"""Fitting and applying PLS on plain arrays, by way of the stored form."""

import numpy as np
from scipy.stats import t

from app.analysis.contract import Standards, Unknowns
from app.analysis.first_order import pls
from app.schemas.samples import SampleInfo
from app.schemas.specifications import CalibrationSpecification
from app.schemas.spectra_set import Axis, Grid
from app.solvers.types import no_progress


def calibrate(
    values, references, groups=None, folds=None, steps=None, progress=no_progress, **options
):
    references = references.reshape(len(values), -1)
    axis = Axis(name="axis", unit="index", points=list(range(values.shape[1])))
    groups = [None] * len(values) if groups is None else [str(group) for group in groups]
    standards = Standards(
        grid=Grid(kind="spectrum", axes=[axis]),
        samples=[SampleInfo(id=f"s{row}", group=group) for row, group in enumerate(groups)],
        values=values,
        analytes=[f"analyte{column}" for column in range(references.shape[1])],
        units=[None] * references.shape[1],
        references=references,
    )
    specification = CalibrationSpecification(
        method={"name": "pls", **options},
        validation=folds and {"folds": folds},
        preprocessing=steps,
    )
    fitted = pls.fit(standards, specification, progress)
    return fitted.report, pls.PlsPredictor.unpack(fitted.predictor.pack())


def predict(predictor, values, analyte=0):
    return predictor.predict(Unknowns([""] * len(values), values), no_progress)[analyte]


def marked(estimates, *verdicts_or_codes):
    """Which samples have a finding with one of these verdicts or codes."""
    chosen = [f.where for f in estimates.findings if {f.verdict, f.code} & {*verdicts_or_codes}]
    return np.any([np.zeros(len(estimates.value), bool), *chosen], axis=0)


def covered(estimates, truth):
    """Which 95 % intervals hold the truth."""
    half_width = t.ppf(0.975, estimates.degrees_of_freedom) * estimates.standard_error
    return np.abs(estimates.value - truth) <= half_width
