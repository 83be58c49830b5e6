"""Estimates in the undiluted sample, set against their limits and the calibrated range."""

from collections.abc import Iterator
from functools import lru_cache
from math import isfinite, nan
from typing import NamedTuple

from scipy.special import stdtrit

from app.analysis.contract import Estimates
from app.analysis.model import Analyte
from app.analysis.verdicts import Doubt
from app.schemas.base import Reason
from app.schemas.prediction_reports import Qualifier

_LARGEST_RESULT = 1e100
_INCONCLUSIVE = Reason(
    code="inconclusive",
    message="The estimate is too uncertain to report, either as a value or as below a limit.",
)
_NEGATIVE = Reason(
    code="negative_estimate",
    message="The estimate is below zero by far more than its error, so the model does not suit "
    "this sample. Check the blank.",
)


class Figures(NamedTuple):
    """Of one sample. NaN where there is no such figure."""

    value: float = nan
    error: float = nan
    half_width: float = nan
    critical: float = nan
    lod: float = nan
    loq: float = nan


def undiluted(estimates: Estimates, dilutions: list[float]) -> Iterator[Figures]:
    freedom, blank = estimates.degrees_of_freedom, estimates.blank_error
    blank_freedom, noise = estimates.blank_degrees_of_freedom, estimates.noise_error
    columns = [estimates.value, estimates.standard_error, freedom]
    if blank is not None:
        columns += [blank, freedom if blank_freedom is None else blank_freedom]
        columns += [blank if noise is None else noise]
    return map(_undiluted, dilutions, *(column.tolist() for column in columns))


def qualify(figures: Figures, analyte: Analyte, dilution: float) -> tuple[Qualifier, list[Doubt]]:
    value, error, _, _, lod, loq = figures
    doubts: list[Doubt] = []
    limit = lod if value < lod else loq
    if (value < loq and value + 2 * error > 2 * limit) or (value >= loq and 2 * error > value):
        doubts.append(("rejected", _INCONCLUSIVE))
    if value < -2 * lod and value < -4 * error:
        doubts.append(("rejected", _NEGATIVE))
    if value < loq:
        return "<LOD" if value < lod else "<LOQ", doubts
    low, high = analyte.range
    if value < low * dilution:
        return "<range", [*doubts, _outside("below", low, high)]
    if value > high * dilution:
        return ">range", [*doubts, _outside("above", low, high)]
    return "=", doubts


def _undiluted(
    dilution: float,
    value: float,
    error: float,
    freedom: float,
    blank_error: float = nan,
    blank_freedom: float = nan,
    noise_error: float = nan,
) -> Figures:
    value, error = dilution * value, dilution * error
    half_width = _student(freedom, 0.975) * error
    if not abs(value) + half_width < _LARGEST_RESULT:
        return Figures()
    critical = dilution * blank_error * _student(blank_freedom, 0.95)
    loq = dilution * 10 * noise_error
    if not isfinite(2 * critical + loq):
        return Figures(value, error, half_width)
    return Figures(value, error, half_width, critical, 2 * critical, max(loq, 2 * critical))


def _outside(side: str, low: float, high: float) -> Doubt:
    message = f"The estimate is {side} the calibrated range, {low:g} to {high:g} as measured."
    return "warning", Reason(code=f"{side}_range", message=message)


@lru_cache(256)
def _student(degrees_of_freedom: float, probability: float) -> float:
    """Student's quantile. It is slow to compute, and samples mostly share their freedom."""
    return float(stdtrit(float(degrees_of_freedom), probability))
