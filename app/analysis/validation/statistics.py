"""The figures and tests of one analyte over a validation set."""

from typing import Any

import numpy as np

from app.analysis.model import Model
from app.schemas.calibration_reports import AnalyteFigures
from app.schemas.validation_reports import AnalyteStatistics, SignificanceTest, ValidatedSample
from app.solvers.statistics import agreement
from app.solvers.statistics.agreement import Significance, root_mean_square
from app.solvers.statistics.correlation import correlation
from app.solvers.types import Array

_ALLOWED_SHARE = 0.05  # of intervals that miss, and of good samples that are rejected
_RANGE_WARNINGS = {"below_range", "above_range"}


def statistics_of(
    model: Model,
    claimed: AnalyteFigures,
    samples: list[ValidatedSample],
    dilutions: dict[str, float],
) -> AnalyteStatistics:
    is_rejected = np.array([sample.verdict == "rejected" for sample in samples])
    kept = [sample for sample in samples if sample.verdict != "rejected"]
    figures: dict[str, Any] = {}
    if kept:
        predicted, references, stated = np.transpose(
            [(sample.estimate, sample.reference, sample.standard_error) for sample in kept]
        )
        dilution = root_mean_square(np.array([dilutions[sample.sample_id] for sample in kept]))
        expected = (claimed.rmsecv or 0) * dilution
        # In a matrix the error depends on the interferents, which the standards do not show.
        if model.corrections.grid.kind != "spectrum" or not expected:
            expected = max(expected, root_mean_square(stated))
        freedom = max(claimed.standards - claimed.components - 1, 1)
        if model.transfer:
            freedom = model.transfer.independent_samples - 1
        figures = (
            _of_errors(predicted - references, references)
            | _of_scatter(predicted - references, expected, freedom)
            | _of_line(predicted, references)
            | _of_intervals(kept, references)
        )
        figures["suspect_references"] = _suspects(kept, predicted - references, stated)
    return AnalyteStatistics(
        analyte=claimed.name,
        unit=claimed.unit,
        n=len(kept),
        rejected=len(samples) - len(kept),
        rejection_test=_shown(agreement.excess_significance(is_rejected, share=_ALLOWED_SHARE)),
        **figures,
    )


def _of_errors(errors: Array, references: Array) -> dict[str, Any]:
    rmsep = root_mean_square(errors)
    figures = {"bias": errors.mean(), "rmsep": rmsep}
    if np.ptp(references):
        figures["r_squared"] = 1 - (rmsep / references.std()) ** 2
        if np.ptp(errors):
            figures["rpd"] = references.std(ddof=1) / errors.std(ddof=1)
            figures["rpiq"] = np.ptp(np.quantile(references, [0.25, 0.75])) / rmsep
    return figures


def _of_scatter(errors: Array, expected: float, freedom: int) -> dict[str, Any]:
    if len(errors) < 2:
        return {"expected_error": expected}
    scatter = agreement.scatter_significance(errors, expected=expected, freedom=freedom)
    return {
        "expected_error": expected,
        "sep": errors.std(ddof=1),
        "bias_test": _shown(agreement.bias_significance(errors)),
        "sep_test": _shown(scatter),
    }


def _of_line(predicted: Array, references: Array) -> dict[str, Any]:
    if not (line := agreement.reference_line(predicted, references)):
        return {}
    return {
        "r_prediction": correlation(predicted, references),
        "slope": line.slope,
        "intercept": line.intercept,
        "slope_test": _shown(line.against_one),
    }


def _of_intervals(kept: list[ValidatedSample], references: Array) -> dict[str, Any]:
    low, high = np.array([sample.interval for sample in kept]).T
    misses = (references < low) | (references > high)
    return {
        "coverage_percent": 100 * (1 - misses.mean()),
        "coverage_test": _shown(agreement.excess_significance(misses, share=_ALLOWED_SHARE)),
    }


def _suspects(kept: list[ValidatedSample], errors: Array, stated: Array) -> list[str]:
    """Where the spectrum is doubtful too, the reference is not the first thing to blame."""
    return [
        sample.sample_id
        for sample, is_outlying in zip(kept, agreement.outlying(errors, stated), strict=True)
        if is_outlying and {reason.code for reason in sample.reasons} <= _RANGE_WARNINGS
    ]


def _shown(test: Significance) -> SignificanceTest:
    return SignificanceTest(**vars(test), significant=test.is_significant)
