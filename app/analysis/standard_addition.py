"""Reading samples from their own spiked portions, for matrices that quench."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.analysis.contract import Estimates, Finding
from app.errors import InvalidInput
from app.schemas.samples import SampleInfo
from app.solvers.statistics.addition import fit_addition

_LEAST_SLOPE = 4.0  # in its standard errors


def check_series(samples: Sequence[SampleInfo]) -> None:
    if not (series := _series(samples)):
        raise InvalidInput(
            "no_spiked_portions",
            "Standard addition needs a sample and its spiked portions in the same request, each "
            "portion with a `spike` that names the sample.",
        )
    for parent, portions in series.items():
        if samples[parent].spike or any(
            samples[p].dilution != samples[parent].dilution for p in portions
        ):
            raise InvalidInput(
                "uneven_portions",
                f"For standard addition '{samples[parent].id}' must be unspiked, and its portions "
                "must share its `dilution`, since diluting the matrix changes its quenching.",
            )


def read_by_addition(
    estimates: Estimates, samples: Sequence[SampleInfo], analyte: str, unit_factor: float
) -> Estimates:
    """The estimates, with those of the samples spiked with this analyte read from their series."""
    value, error = estimates.value.copy(), estimates.standard_error.copy()
    freedom = estimates.degrees_of_freedom.astype(float)
    slopes, failed = np.full(len(value), np.nan), np.zeros(len(value), bool)
    rejected = ~np.isfinite(value + error) | estimates.rejected()
    for parent, portions in _series(samples).items():
        spikes = {
            p: spike for p in portions if (spike := samples[p].spike) and analyte in spike.added
        }
        if not spikes:
            continue
        kept = {row: spike for row, spike in spikes.items() if not rejected[row]}
        failed[parent] = not kept
        if rejected[parent] or not kept:
            continue
        rows, scale = [parent, *kept], unit_factor / samples[parent].dilution
        fit = fit_addition(
            estimates.value[rows],
            estimates.standard_error[rows],
            fractions=np.array([1, *(spike.sample_fraction for spike in kept.values())]),
            added=scale * np.array([0, *(spike.added[analyte] for spike in kept.values())]),
        )
        failed[parent] = not fit.slope > _LEAST_SLOPE * fit.slope_error
        if not failed[parent]:
            value[parent], error[parent], slopes[parent] = (
                fit.concentration,
                fit.standard_error,
                fit.slope,
            )
            freedom[parent] = min(freedom[rows].min(), fit.degrees_of_freedom)
    widening = 1 / np.nan_to_num(slopes, nan=1.0)
    blank, noise = estimates.blank_error, estimates.noise_error
    message = "The spiked portions were rejected, or do not rise clearly with what was added."
    return replace(
        estimates,
        value=value,
        standard_error=error,
        degrees_of_freedom=freedom,
        blank_error=None if blank is None else blank * widening,
        noise_error=None if noise is None else noise * widening,
        findings=[*estimates.findings, Finding("no_addition_slope", "rejected", message, failed)],
        diagnostics=estimates.diagnostics | {"addition_slope": slopes},
    )


def _series(samples: Sequence[SampleInfo]) -> dict[int, list[int]]:
    """The rows of the spiked portions, by the row of their sample."""
    rows = {sample.id: row for row, sample in enumerate(samples) if sample.is_quantified}
    series: dict[int, list[int]] = {}
    for row in rows.values():
        if (spike := samples[row].spike) and spike.of in rows:
            series.setdefault(rows[spike.of], []).append(row)
    return series
