"""From a method's estimates of one analyte to the results that a lab reports."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from app.analysis.contract import Estimates, Finding
from app.analysis.model import Analyte
from app.analysis.recoveries import Found, compare, summarise
from app.analysis.rounding import rounded_text
from app.schemas.base import Reason
from app.schemas.prediction_reports import (
    AnalyteSummary,
    EarlierResult,
    Qualifier,
    Quantity,
    Verdict,
)
from app.schemas.samples import SampleInfo
from app.solvers.types import Array

_LARGEST_RESULT = 1e100


def quantify(
    analyte: Analyte,
    estimates: Estimates,
    samples: Sequence[SampleInfo],
    *,
    earlier: Sequence[EarlierResult],
    unit_factor: float,
) -> tuple[list[Quantity], AnalyteSummary]:
    """A result for each sample that is quantified, and their summary.

    `unit_factor` takes the samples' known concentrations to the analyte's unit.
    """
    dilution = np.array([sample.dilution for sample in samples])
    value, error = estimates.value * dilution, estimates.standard_error * dilution
    half_width = _student(estimates.degrees_of_freedom, 0.975) * error
    critical, lod, loq = (limit * dilution for limit in _limits(estimates))
    usable = np.abs(value) + half_width < _LARGEST_RESULT
    qualifiers = _qualifiers(value, lod, loq, np.outer(analyte.range, dilution))
    findings = [
        *estimates.findings,
        *_limit_findings(value, error, lod, loq),
        *_range_findings(analyte, qualifiers),
    ]
    verdicts, reasons = _verdicts(findings, usable)

    rows = [row for row, sample in enumerate(samples) if sample.is_quantified]
    values, errors, half_widths, criticals, lods, loqs = (
        array.tolist() for array in (value, error, half_width, critical, lod, loq)
    )
    found = _earlier_found(earlier, analyte.name) | {
        samples[row].id: Found(values[row], errors[row])
        for row in rows
        if verdicts[row] != "rejected"
    }
    diagnostics = {name: array.tolist() for name, array in estimates.diagnostics.items()}
    results, comparisons = [], []
    for row in rows:
        sample, estimate, rejected = samples[row], values[row], verdicts[row] == "rejected"
        limit = {"<LOD": lods[row], "<LOQ": loqs[row]}.get(qualifiers[row])
        if comparison := compare(sample, analyte.name, found, unit_factor):
            comparisons.append(comparison)
        has_limits = usable[row] and math.isfinite(loqs[row])
        results.append(
            Quantity(
                sample_id=sample.id,
                analyte=analyte.name,
                unit=analyte.unit,
                reported=None if rejected else _text(estimate, errors[row], limit),
                concentration=None if rejected or limit is not None else estimate,
                estimate=estimate if usable[row] else None,
                standard_error=errors[row] if usable[row] else None,
                interval=(estimate - half_widths[row], estimate + half_widths[row])
                if usable[row]
                else None,
                lod=lods[row] if has_limits else None,
                loq=loqs[row] if has_limits else None,
                detected=estimate > criticals[row] if has_limits and not rejected else None,
                qualifier="=" if rejected and limit is not None else qualifiers[row],
                recovery=comparison.recovery if comparison else None,
                verdict=verdicts[row],
                reasons=reasons[row],
                dilution=sample.dilution,
                diagnostics={n: d[row] for n, d in diagnostics.items() if math.isfinite(d[row])},
            )
        )
    rejections = sum(verdicts[row] == "rejected" for row in rows)
    return results, summarise(analyte.name, comparisons, rejected=rejections)


def _student(degrees_of_freedom: Array, probability: float) -> Array:
    """Student's quantile. It is slow to compute, and samples mostly share their freedom."""
    distinct, inverse = np.unique(degrees_of_freedom, return_inverse=True)
    return stdtrit(distinct.astype(float), probability)[inverse]


def _limits(estimates: Estimates) -> tuple[Array, Array, Array]:
    """The critical level, the LOD and the LOQ as measured; NaN where they mean nothing."""
    if (blank := estimates.blank_error) is None:
        nothing = np.full(len(estimates.value), np.nan)
        return nothing, nothing, nothing
    freedom, noise = estimates.blank_degrees_of_freedom, estimates.noise_error
    critical = blank * _student(estimates.degrees_of_freedom if freedom is None else freedom, 0.95)
    return (
        critical,
        2 * critical,
        np.maximum(10 * (blank if noise is None else noise), 2 * critical),
    )


def _limit_findings(value: Array, error: Array, lod: Array, loq: Array) -> list[Finding]:
    limit = np.where(value < lod, lod, loq)
    return [
        Finding(
            "inconclusive",
            "rejected",
            "The estimate is too uncertain to report, either as a value or as below a limit.",
            np.where(
                value < loq, value + 2 * error > 2 * limit, (value >= loq) & (2 * error > value)
            ),
        ),
        Finding(
            "negative_estimate",
            "rejected",
            "The estimate is below zero by far more than its error, so the model does not suit "
            "this sample. Check the blank.",
            value < -np.maximum(2 * lod, 4 * error),
        ),
    ]


def _qualifiers(value: Array, lod: Array, loq: Array, bounds: Array) -> list[Qualifier]:
    qualifiers = np.full(len(value), "=", dtype=object)
    qualifiers[value > bounds[1]] = ">range"
    qualifiers[value < bounds[0]] = "<range"
    qualifiers[value < loq] = "<LOQ"
    qualifiers[value < lod] = "<LOD"
    return qualifiers.tolist()


def _range_findings(analyte: Analyte, qualifiers: list[Qualifier]) -> list[Finding]:
    covered = f"the calibrated range, {analyte.range[0]:g} to {analyte.range[1]:g} as measured"
    return [
        Finding(code, "warning", message, np.array([each == qualifier for each in qualifiers]))
        for qualifier, code, message in (
            ("<range", "below_range", f"The estimate is below {covered}."),
            (">range", "above_range", f"The estimate is above {covered}."),
        )
    ]


def _verdicts(findings: list[Finding], usable: Array) -> tuple[list[Verdict], list[list[Reason]]]:
    verdicts: list[Verdict] = ["ok"] * len(usable)
    reasons: list[list[Reason]] = [[] for _ in usable]
    for finding in sorted(findings, key=lambda each: each.verdict != "rejected"):
        if finding.where.any():
            reason = Reason(code=finding.code, message=finding.message)
            for row in np.flatnonzero(finding.where):
                reasons[row].append(reason)
                if verdicts[row] == "ok":
                    verdicts[row] = finding.verdict
    for row in np.flatnonzero(~usable):
        if verdicts[row] != "rejected":
            verdicts[row] = "rejected"
            message = "The model gave no number with a finite uncertainty for this sample."
            reasons[row].insert(0, Reason(code="no_estimate", message=message))
    return verdicts, reasons


def _earlier_found(earlier: Sequence[EarlierResult], analyte: str) -> dict[str, Found]:
    return {
        result.sample_id: Found(result.estimate, result.standard_error)
        for result in earlier
        if result.analyte == analyte
        and result.verdict != "rejected"
        and result.estimate is not None
        and result.standard_error is not None
    }


def _text(estimate: float, error: float, limit: float | None) -> str:
    return rounded_text(estimate, error) if limit is None else f"<{rounded_text(limit, limit)}"
