"""Nominal and spike recoveries, and their summary for each analyte."""

import math
from dataclasses import dataclass

import numpy as np

from app.schemas.prediction_reports import AnalyteSummary, Recovery
from app.schemas.samples import SampleInfo


@dataclass(frozen=True)
class Found:
    """An estimate that was not rejected, in the undiluted sample."""

    value: float
    standard_error: float


@dataclass(frozen=True)
class Comparison:
    """What was found of a known amount: of the nominal value, or of a spike."""

    expected: float
    found: Found
    unspiked: Found | None = None

    @property
    def recovery(self) -> Recovery | None:
        if self.expected == 0:
            return None
        percent = 100 * self.found.value / self.expected
        error = 100 * self.found.standard_error / abs(self.expected)
        if not math.isfinite(percent * percent + error):
            return None
        return Recovery(
            kind="spike" if self.unspiked else "nominal",
            percent=percent,
            standard_error_percent=error,
            expected=self.expected,
            unspiked_estimate=self.unspiked.value if self.unspiked else None,
        )


def compare(
    sample: SampleInfo, analyte: str, found: dict[str, Found], unit_factor: float
) -> Comparison | None:
    """`found` holds this analyte's results by sample id. A spike outranks a nominal value."""
    if (own := found.get(sample.id)) is None:
        return None
    if (spike := sample.spike) and analyte in spike.added:
        if (unspiked := found.get(spike.of)) is None:
            return None
        gain = Found(
            own.value - spike.sample_fraction * unspiked.value,
            math.hypot(own.standard_error, spike.sample_fraction * unspiked.standard_error),
        )
        return Comparison(spike.added[analyte] * unit_factor, gain, unspiked)
    nominal = sample.concentrations.get(analyte)
    return None if nominal is None else Comparison(nominal * unit_factor, own)


def summarise(analyte: str, comparisons: list[Comparison], *, rejected: int) -> AnalyteSummary:
    percents = [recovery.percent for each in comparisons if (recovery := each.recovery)]
    errors = [each.found.value - each.expected for each in comparisons]
    return AnalyteSummary(
        analyte=analyte,
        n=len(percents),
        rejected=rejected,
        mean_recovery_percent=float(np.mean(percents)) if percents else None,
        sd_recovery_percent=float(np.std(percents, ddof=1)) if len(percents) > 1 else None,
        rmsep=math.hypot(*errors) / math.sqrt(len(errors)) if errors else None,
    )
