"""Nominal and spike recoveries."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from app.schemas.base import Reason
from app.schemas.prediction_reports import Quantity, Recovery
from app.schemas.samples import SampleInfo

_SPIKE_WINDOW = 10.0  # percent
_LEAST_RECOVERY = 1.0


@dataclass(frozen=True)
class Found:
    """An estimate that was not rejected, in the undiluted sample."""

    value: float
    standard_error: float


@dataclass(frozen=True)
class Comparison:
    """What was found of a known amount: of the nominal value, or of a spike."""

    expected: float
    dilution: float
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
    sample: SampleInfo, analyte: str, own: Found, measured: dict[str, Found], unit_factor: float
) -> Comparison | None:
    """`measured` holds the analyte's results by sample id, before any standard addition. A spike
    outranks a nominal value."""
    if (spike := sample.spike) and analyte in spike.added:
        if (unspiked := measured.get(spike.of)) is None:
            return None
        gain = Found(
            own.value - spike.sample_fraction * unspiked.value,
            math.hypot(own.standard_error, spike.sample_fraction * unspiked.standard_error),
        )
        return Comparison(spike.added[analyte] * unit_factor, sample.dilution, gain, unspiked)
    nominal = sample.concentrations.get(analyte)
    return None if nominal is None else Comparison(nominal * unit_factor, sample.dilution, own)


def warn_of_matrix_effects(results: dict[str, Quantity], samples: Sequence[SampleInfo]) -> None:
    """Where a spike clearly did not come back, both portions get a warning, and an interval that
    reaches what the recovery implies. `results`, by sample id, is changed in place."""
    for sample in samples:
        spiked = results.get(sample.id)
        if not (
            sample.spike and spiked and (recovery := spiked.recovery) and recovery.kind == "spike"
        ):
            continue
        if abs(recovery.percent - 100) <= _SPIKE_WINDOW + 2 * recovery.standard_error_percent:
            continue
        reason = Reason(
            code="matrix_effect",
            message=f"The spike in '{sample.id}' came back at {recovery.percent:.0f} %, so the "
            "matrix may change the analyte's response. Use `standard_addition`.",
        )
        for each in (sample.id, sample.spike.of):
            result = results.get(each)
            if result and result.interval and "addition_slope" not in result.diagnostics:
                factor = 100 / max(recovery.percent, _LEAST_RECOVERY)
                ends = [*result.interval, *(factor * end for end in result.interval)]
                widened = {"interval": (min(ends), max(ends)), "reasons": [*result.reasons, reason]}
                results[each] = result.model_copy(update=widened | {"verdict": "warning"})
