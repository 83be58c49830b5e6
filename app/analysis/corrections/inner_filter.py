"""The inner-filter correction of a cell viewed at right angles: F x 10^((A_ex + A_em) / 2)."""

from collections.abc import Sequence

import numpy as np

from app.analysis.contract import Finding
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.preprocessing import InnerFilter
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid
from app.solvers.types import Array

_OPAQUE = 2.0  # at either wavelength; too little light is left to correct
_MOST_TRUSTED = 1.5  # the sum of both
_NEGLIGIBLE = 0.1  # the sum of both; it dims the signal by a ninth
_SLACK_NM = 1.0


def check_absorbances(samples: Sequence[SampleInfo], grid: Grid) -> None:
    """A solvent blank needs none, as absorbance is measured against it."""
    if grid.kind == "array":
        raise InvalidInput(
            "signal_mismatch",
            "The standards came corrected for their inner filter, and an array cannot be corrected "
            "from one `absorbance`. Correct these samples too, and set `inner_filter_corrected`.",
        )
    lacking = [s.id for s in samples if not s.absorbance and s.role != "solvent_blank"]
    if lacking:
        raise InvalidInput(
            "missing_absorbance",
            f"The inner-filter correction needs each sample's `absorbance`, and {len(lacking)} "
            f"lack it: {quoted(lacking[:10])}. Add it, or set `inner_filter_corrected` if the "
            "instrument has done the correction.",
        )
    low, high = min(a.points[0] for a in grid.axes), max(a.points[-1] for a in grid.axes)
    for sample in samples:
        covered = sample.absorbance.wavelength_nm if sample.absorbance else [low, high]
        if min(covered) > low + _SLACK_NM or max(covered) < high - _SLACK_NM:
            raise InvalidInput(
                "absorbance_range_not_covered",
                f"Sample '{sample.id}': `absorbance` covers {min(covered):g} to {max(covered):g} "
                f"nm, and the EEM needs {low:g} to {high:g} nm. Measure that range, or crop.",
            )


def corrected(values: Array, samples: Sequence[SampleInfo], grid: Grid, step: InnerFilter) -> Array:
    ways = [_absorbances(samples, points, step) for points in grid.points()]
    first, second = (10 ** (np.where(np.abs(way) > _OPAQUE, np.nan, way) / 2) for way in ways)
    values = values * first[:, :, None]
    values *= second[:, None, :]
    return values


def findings(samples: Sequence[SampleInfo], grid: Grid, step: InnerFilter | None) -> list[Finding]:
    if not any(sample.absorbance for sample in samples):
        return []
    ways = [_absorbances(samples, points, step or InnerFilter()) for points in grid.points()]
    # The median of each way stands for where the fluorescence is; the far UV is always darker.
    strength = sum(np.median(way, axis=1) for way in ways)
    if step:
        message = (
            f"The absorbances at excitation and emission add up to over {_MOST_TRUSTED}, where the "
            "inner-filter correction fails. Dilute the sample."
        )
        return [Finding("too_absorbing", "rejected", message, np.greater(strength, _MOST_TRUSTED))]
    message = (
        "The absorbance is enough to dim the fluorescence by over a tenth, and the calibration has "
        "no `inner_filter` step. Dilute the sample, or calibrate with that step."
    )
    return [
        Finding("inner_filter_uncorrected", "rejected", message, np.greater(strength, _NEGLIGIBLE))
    ]


def _absorbances(samples: Sequence[SampleInfo], points: Array, step: InnerFilter) -> Array:
    """(samples, points), across the fluorescence cell; zero for a sample without a spectrum."""
    table = np.zeros((len(samples), len(points)))
    for row, sample in zip(table, samples, strict=True):
        if scan := sample.absorbance:
            row += np.interp(points, *scan.ascending()) * step.path_length_cm / scan.path_length_cm
    return table
