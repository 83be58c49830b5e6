"""Estimates in the undiluted sample, set against their limits and the calibrated range."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from scipy.special import stdtrit

from app.analysis.contract import Estimates, Finding
from app.analysis.model import Analyte
from app.schemas.prediction_reports import Qualifier
from app.solvers.types import Array

_LARGEST_RESULT = 1e100

_quantile = lru_cache(256)(stdtrit)

Numbers = TypeVar("Numbers", Array, float)


@dataclass(frozen=True)
class Figures(Generic[Numbers]):
    """Of all samples, or of one. NaN where there is no such figure."""

    value: Numbers
    error: Numbers
    half_width: Numbers
    critical: Numbers
    lod: Numbers
    loq: Numbers


def undiluted(estimates: Estimates, dilution: Array) -> Figures[Array]:
    value, error = estimates.value, estimates.standard_error
    half_width = _student(estimates.degrees_of_freedom, 0.975) * error
    critical = loq = np.full(len(value), np.nan)
    if (blank := estimates.blank_error) is not None:
        freedom, noise = estimates.blank_degrees_of_freedom, estimates.noise_error
        critical = blank * _student(
            estimates.degrees_of_freedom if freedom is None else freedom, 0.95
        )
        loq = np.maximum(10 * (blank if noise is None else noise), 2 * critical)
    table = np.array([value, error, half_width, critical, 2 * critical, loq]) * dilution
    table[:, ~(np.abs(table[0]) + table[2] < _LARGEST_RESULT)] = np.nan
    table[3:, ~np.isfinite(table[5])] = np.nan
    return Figures(*table)


def qualify(
    figures: Figures[Array], analyte: Analyte, dilution: Array
) -> tuple[list[Qualifier], list[Finding]]:
    value, error, lod, loq = figures.value, figures.error, figures.lod, figures.loq
    censored, low, high = value < loq, *analyte.range
    below, above = (value < low * dilution) & ~censored, (value > high * dilution) & ~censored
    qualifiers = np.full(len(value), "=", dtype=object)
    qualifiers[below], qualifiers[above], qualifiers[censored] = "<range", ">range", "<LOQ"
    qualifiers[value < lod] = "<LOD"
    past_limit = censored & (value + 2 * error > 2 * np.where(value < lod, lod, loq))
    covered = f"the calibrated range, {low:g} to {high:g} as measured"
    return qualifiers.tolist(), [
        Finding(
            "inconclusive",
            "rejected",
            "The estimate is too uncertain to report, either as a value or as below a limit.",
            past_limit | ((value >= loq) & (2 * error > value)),
        ),
        Finding(
            "negative_estimate",
            "rejected",
            "The estimate is below zero by far more than its error, so the model does not suit "
            "this sample. Check the blank.",
            value < -np.maximum(2 * lod, 4 * error),
        ),
        Finding("below_range", "warning", f"The estimate is below {covered}.", below),
        Finding("above_range", "warning", f"The estimate is above {covered}.", above),
    ]


def _student(degrees_of_freedom: Array, probability: float) -> Array:
    """Student's quantile. It is slow to compute, and samples mostly share their freedom."""
    if (degrees_of_freedom == degrees_of_freedom[0]).all():
        return np.array([_quantile(float(degrees_of_freedom[0]), probability)])
    return stdtrit(degrees_of_freedom.astype(float), probability)
