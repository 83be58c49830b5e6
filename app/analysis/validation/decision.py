"""From one analyte's statistics to a pass or a fail."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from app.schemas.base import Reason
from app.schemas.validation_reports import (
    AnalyteStatistics,
    AnalyteValidation,
    SignificanceTest,
    ValidatedSample,
)

_FEWEST_SAMPLES = 5
_ADVISED_SAMPLES = 20
_MOST_STANDARDS = 0.1  # of the samples
# Enough samples make any systematic error significant. One of this share of the random error
# adds an eighth to the RMSEP.
_MATERIAL = 0.5
# Five tests at 5 % each would fail too many sound calibrations. Between the levels they warn.
_FAILING_LEVEL = 0.01
_LOW_RPD = 1.5

Doubt = tuple[bool, str, str]
"""Whether it fails the validation, its code and its message."""


def decide(
    found: AnalyteStatistics, samples: list[ValidatedSample], distinct: int
) -> AnalyteValidation:
    """`distinct` is how many samples were not rejected, when replicates count once."""
    reasons: list[Reason] = []
    warnings: list[Reason] = []
    for fails, code, message in chain(
        _of_the_set(found, samples, distinct), _of_accuracy(found, samples), _of_precision(found)
    ):
        reason = Reason(code=code, message=f"'{found.analyte}': {message}")
        (reasons if fails else warnings).append(reason)
    return AnalyteValidation(**vars(found), passed=not reasons, reasons=reasons, warnings=warnings)


def _of_the_set(
    found: AnalyteStatistics, samples: list[ValidatedSample], distinct: int
) -> Iterator[Doubt]:
    if found.rejection_test.significant:
        message = f"{found.rejected} of {len(samples)} results were rejected. See their reasons."
        yield _is_clear(found.rejection_test), "too_many_rejected", message
    if distinct < _ADVISED_SAMPLES:
        message = f"with {distinct} distinct usable samples the tests can miss a real fault."
        yield False, "few_samples", f"{message} Use {_ADVISED_SAMPLES} or more."
    if distinct < _FEWEST_SAMPLES:
        yield True, "too_few_samples", f"a pass needs at least {_FEWEST_SAMPLES} distinct samples."
    if own := [sample.sample_id for sample in samples if not sample.independent]:
        message = f"{len(own)} of {len(samples)} samples, such as '{own[0]}', are the calibration's"
        yield False, "not_independent", f"{message} own standards, which flatters the figures."
        if len(own) > _MOST_STANDARDS * len(samples):
            yield True, "too_many_standards", "a pass needs samples that the model has not seen."
    if suspects := found.suspect_references:
        message = f"check the reference values of {', '.join(suspects)}. Their spectra are"
        yield False, "suspect_references", f"{message} ordinary, and their errors are not."


def _of_accuracy(found: AnalyteStatistics, samples: list[ValidatedSample]) -> Iterator[Doubt]:
    tolerated = _MATERIAL * max(found.sep or 0, found.expected_error or 0)
    if found.bias and found.bias_test and found.bias_test.significant:
        side = "high" if found.bias > 0 else "low"
        message = f"results are {abs(found.bias):.3g} too {side} on average."
        yield (
            _is_clear(found.bias_test) and abs(found.bias) > tolerated,
            "significant_bias",
            message,
        )
    if found.slope is not None and found.slope_test and found.slope_test.significant:
        estimates = np.array([each.estimate for each in samples if each.verdict != "rejected"])
        message = f"the references follow the results with a slope of {found.slope:.3g}, not 1."
        is_material = abs(found.slope - 1) * estimates.std() > tolerated
        yield _is_clear(found.slope_test) and is_material, "significant_slope", message
    if found.rpd is not None and found.rpd < _LOW_RPD:
        message = f"the references vary only {found.rpd:.2g} times as much as the errors, so this"
        yield False, "low_rpd", f"{message} set hardly shows that the model tells samples apart."


def _of_precision(found: AnalyteStatistics) -> Iterator[Doubt]:
    if found.sep_test and found.sep_test.significant:
        message = f"the SEP is {found.sep:.3g}, where the calibration claims"
        yield _is_clear(found.sep_test), "high_sep", f"{message} {found.expected_error:.3g}."
    if found.coverage_test and found.coverage_test.significant:
        message = f"only {found.coverage_percent:.0f} % of the 95 % intervals hold the reference."
        yield _is_clear(found.coverage_test), "low_coverage", message


def _is_clear(test: SignificanceTest) -> bool:
    return test.p_value < _FAILING_LEVEL
