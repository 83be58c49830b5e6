"""From a method's estimates of one analyte to the results that a lab reports."""

import math
from collections.abc import Sequence

import numpy as np

from app.analysis.contract import Estimates
from app.analysis.limits import Figures, qualify, undiluted
from app.analysis.model import Analyte
from app.analysis.recoveries import Comparison, Found, compare, warn_of_matrix_effects
from app.analysis.rounding import rounded_text
from app.analysis.standard_addition import read_by_addition
from app.analysis.summary import summarise
from app.analysis.verdicts import judge
from app.schemas.base import Reason
from app.schemas.prediction_reports import (
    AnalyteSummary,
    EarlierResult,
    Qualifier,
    Quantity,
    Verdict,
)
from app.schemas.samples import SampleInfo
from app.schemas.specifications import PredictionSpecification


def quantify(
    analyte: Analyte,
    measured: Estimates,
    samples: Sequence[SampleInfo],
    specification: PredictionSpecification,
    *,
    unit_factor: float,
) -> tuple[list[Quantity], AnalyteSummary]:
    """A result for each sample that is quantified, and their summary.

    `unit_factor` takes the samples' known concentrations to the analyte's unit.
    """
    estimates = measured
    if specification.standard_addition:
        estimates = read_by_addition(measured, samples, analyte.name, unit_factor)
    dilution = np.array([sample.dilution for sample in samples])
    figures = undiluted(estimates, dilution)
    qualifiers, findings = qualify(figures, analyte, dilution)
    verdicts, reasons = judge(estimates.findings + findings, np.isnan(figures.value))

    parents = {sample.spike.of for sample in samples if sample.spike}
    unspiked = _earlier(specification.earlier, analyte.name) | {
        sample.id: Found(
            *(each[row] * sample.dilution for each in (measured.value, measured.standard_error))
        )
        for row, sample in enumerate(samples)
        if sample.id in parents and verdicts[row] != "rejected"
    }
    by_sample = np.transpose(list(vars(figures).values())).tolist()
    diagnostics = {name: array.tolist() for name, array in estimates.diagnostics.items()}
    results, comparisons = {}, []
    for row, sample in enumerate(samples):
        if not sample.is_quantified:
            continue
        own, comparison = Figures(*by_sample[row]), None
        if verdicts[row] != "rejected" and (sample.concentrations or sample.spike):
            found = Found(own.value, own.error)
            if comparison := compare(sample, analyte.name, found, unspiked, unit_factor):
                comparisons.append(comparison)
        finite = {name: each[row] for name, each in diagnostics.items() if math.isfinite(each[row])}
        results[sample.id] = _quantity(
            sample, analyte, own, qualifiers[row], verdicts[row], reasons[row], comparison, finite
        )
    if parents:
        warn_of_matrix_effects(results, samples)
    rejected = sum(result.verdict == "rejected" for result in results.values())
    return list(results.values()), summarise(analyte, comparisons, rejected=rejected)


def _quantity(
    sample: SampleInfo,
    analyte: Analyte,
    figures: Figures[float],
    qualifier: Qualifier,
    verdict: Verdict,
    reasons: list[Reason],
    comparison: Comparison | None,
    diagnostics: dict[str, float],
) -> Quantity:
    value, rejected = figures.value, verdict == "rejected"
    has_number, has_limits = not math.isnan(value), not math.isnan(figures.loq)
    limit = {"<LOD": figures.lod, "<LOQ": figures.loq}.get(qualifier)
    text = None
    if not rejected:
        text = (
            rounded_text(value, figures.error)
            if limit is None
            else f"<{rounded_text(limit, limit)}"
        )
    return Quantity(
        sample_id=sample.id,
        analyte=analyte.name,
        unit=analyte.unit,
        reported=text,
        concentration=None if rejected or limit is not None else value,
        estimate=value if has_number else None,
        standard_error=figures.error if has_number else None,
        interval=(value - figures.half_width, value + figures.half_width) if has_number else None,
        lod=figures.lod if has_limits else None,
        loq=figures.loq if has_limits else None,
        detected=value > figures.critical if has_limits and not rejected else None,
        # A rejected result must not read as a claim that the analyte is absent.
        qualifier="=" if rejected and limit is not None else qualifier,
        recovery=comparison.recovery if comparison else None,
        verdict=verdict,
        reasons=reasons,
        dilution=sample.dilution,
        diagnostics=diagnostics,
    )


def _earlier(earlier: Sequence[EarlierResult], analyte: str) -> dict[str, Found]:
    return {
        result.sample_id: Found(result.estimate, result.standard_error)
        for result in earlier
        if result.analyte == analyte
        and result.verdict != "rejected"
        and result.estimate is not None
        and result.standard_error is not None
    }
