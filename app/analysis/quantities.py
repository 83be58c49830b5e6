"""From a method's estimates of one analyte to the results that a lab reports."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from app.analysis.contract import Estimates
from app.analysis.limits import Figures, qualify, undiluted
from app.analysis.model import Analyte
from app.analysis.recoveries import Comparison, Found, compare, warn_of_matrix_effects
from app.analysis.rounding import rounded_text
from app.analysis.standard_addition import read_by_addition
from app.analysis.summary import summarise
from app.analysis.verdicts import by_sample, judge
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


class _Judged(NamedTuple):
    figures: Figures
    qualifier: Qualifier
    verdict: Verdict
    reasons: list[Reason]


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
    judged = list(_judged(analyte, estimates, [sample.dilution for sample in samples]))
    parents = {sample.spike.of for sample in samples if sample.spike}
    unspiked = _earlier(specification.earlier, analyte.name) | {
        sample.id: Found(
            *(each[row] * sample.dilution for each in (measured.value, measured.standard_error))
        )
        for row, sample in enumerate(samples)
        if sample.id in parents and judged[row].verdict != "rejected"
    }
    results, comparisons = {}, []
    for sample, own, diagnostics in zip(samples, judged, _diagnostics(estimates), strict=True):
        if not sample.is_quantified:
            continue
        comparison = None
        if own.verdict != "rejected" and (sample.concentrations or sample.spike):
            found = Found(own.figures.value, own.figures.error)
            if comparison := compare(sample, analyte.name, found, unspiked, unit_factor):
                comparisons.append(comparison)
        results[sample.id] = _quantity(sample, analyte, own, comparison, diagnostics)
    if parents:
        warn_of_matrix_effects(results, samples)
    rejected = sum(result.verdict == "rejected" for result in results.values())
    return list(results.values()), summarise(analyte, comparisons, rejected=rejected)


def _judged(analyte: Analyte, estimates: Estimates, dilutions: list[float]) -> Iterator[_Judged]:
    found = by_sample(estimates.findings, len(dilutions))
    for figures, dilution, doubts in zip(
        undiluted(estimates, dilutions), dilutions, found, strict=True
    ):
        qualifier, more = qualify(figures, analyte, dilution)
        verdict, reasons = judge(doubts + more, has_number=not math.isnan(figures.value))
        yield _Judged(figures, qualifier, verdict, reasons)


def _diagnostics(estimates: Estimates) -> Iterator[dict[str, float]]:
    """Each sample's finite ones."""
    names = list(estimates.diagnostics)
    table = np.array(list(estimates.diagnostics.values())).reshape(len(names), len(estimates.value))
    for row in table.T.tolist():
        pairs = zip(names, row, strict=True)
        yield dict(pairs if math.isfinite(sum(row)) else (p for p in pairs if math.isfinite(p[1])))


def _quantity(
    sample: SampleInfo,
    analyte: Analyte,
    judged: _Judged,
    comparison: Comparison | None,
    diagnostics: dict[str, float],
) -> Quantity:
    figures, qualifier, verdict, reasons = judged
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
