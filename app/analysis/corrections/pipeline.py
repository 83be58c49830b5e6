"""Correcting spectra, alike in calibration and prediction.

The order is fixed: lost cells, alignment and cropping, inner filter, Raman units, blank, scatter.
"""

from dataclasses import dataclass

import numpy as np

from app.analysis.alignment import align
from app.analysis.contract import EMPTY_SPECTRUM, Finding
from app.analysis.corrections import inner_filter
from app.analysis.corrections.eem_axes import EemAxes
from app.analysis.corrections.plan import Corrections, has_blank, plan_corrections
from app.analysis.corrections.raman import check_raman, raman_area
from app.analysis.magnitudes import check_magnitude
from app.errors import InvalidInput
from app.schemas.preprocessing import InnerFilter, InterpolateScatter, RamanUnits
from app.schemas.specifications import Treatment
from app.schemas.spectra_set import Grid, SpectraHeader, SpectraSet, magnitude
from app.solvers.preprocessing.lost_cells import flat_top, is_dead, padding
from app.solvers.preprocessing.scatter import interpolate_bands, scatter_mask, widest
from app.solvers.preprocessing.scatter_search import find_scatter
from app.solvers.types import Array


@dataclass(frozen=True)
class Corrected:
    spectra: SpectraSet
    """Without the solvent blanks."""
    used: Corrections
    """With what was found in these spectra."""
    notes: list[str]
    findings: list[Finding]


def fit_corrections(spectra: SpectraSet, treatment: Treatment, *, chooses: bool) -> Corrected:
    planned = plan_corrections(spectra.header, treatment, chooses=chooses)
    check_inputs(planned, spectra.header, new_blank=True)
    check_magnitude("The spectra", magnitude(spectra.values))
    corrected = correct(planned, spectra, widen_scatter=True)
    if corrected.spectra.values is not spectra.values:
        check_magnitude("The corrected spectra", magnitude(corrected.spectra.values))
    return corrected


def check_inputs(corrections: Corrections, header: SpectraHeader, *, new_blank: bool) -> None:
    """Refuses spectra that a correction lacks its input for. `new_blank` allows a blank where
    the standards had none."""
    if all(sample.role == "solvent_blank" for sample in header.samples):
        raise InvalidInput("only_blanks", "Every sample is a solvent blank. Add the samples.")
    if corrections.step(InnerFilter) and not header.inner_filter_corrected:
        inner_filter.check_absorbances(header.samples, corrections.grid)
    check_raman(header, wanted=bool(corrections.step(RamanUnits)))
    if header.blank_subtracted:
        return
    if corrections.subtracts_blank and corrections.blank is None and not has_blank(header):
        raise InvalidInput(
            "missing_blank",
            "The standards came with their blank subtracted, and these spectra do not. Add a "
            "sample with the role 'solvent_blank', or set `blank_subtracted`.",
        )
    if has_blank(header) and not (corrections.subtracts_blank or new_blank):
        raise InvalidInput(
            "unexpected_blank",
            "The standards had no blank subtracted, so subtracting one here would shift every "
            "result. Leave the solvent blank out, or calibrate with one.",
        )


def correct(corrections: Corrections, spectra: SpectraSet, *, widen_scatter: bool) -> Corrected:
    """`widen_scatter` also masks what the samples scatter beyond the stored bands.

    The spectra must have passed `check_inputs`.
    """
    header, grid = spectra.header, corrections.grid
    values, level = spectra.values, corrections.saturation
    notes: list[str] = []
    if grid.kind != "spectrum":
        values, level, notes = _without_lost_cells(values, header.grid, level)
    area = 1.0
    if corrections.step(RamanUnits) and not header.raman_normalised:
        area, note = raman_area(SpectraSet(header, values))
        notes.append(note)
    values, aligned = align(values, header.grid, grid)
    notes += aligned

    kept = [row for row, sample in enumerate(header.samples) if sample.role != "solvent_blank"]
    samples = [header.samples[row] for row in kept]
    # Judged as it was sent, for subtracting a blank would give a dead scan a shape.
    dead = is_dead(spectra.values).take(kept)
    findings = [Finding.of(EMPTY_SPECTRUM, "rejected", dead)]
    if grid.kind == "eem" and not header.inner_filter_corrected:
        step = corrections.step(InnerFilter)
        findings += inner_filter.findings(samples, grid, step)
        if step:
            values = inner_filter.corrected(values, header.samples, grid, step)
    if area != 1:
        values = values / area

    blank = corrections.blank
    if len(kept) < len(values):
        blanks, values = np.delete(values, kept, axis=0), values[kept]
        if header.blank_subtracted:
            notes.append("The solvent blanks were not subtracted, as the set says that is done.")
        else:
            blank = _mean(blanks)
            notes.append(f"The mean of {len(blanks)} solvent blank(s) was subtracted.")
    if blank is not None and not header.blank_subtracted:
        values = values - blank

    bands = corrections.bands
    if eem := EemAxes.of(grid):
        if corrections.finds_scatter and widen_scatter:
            bands = widest(bands, find_scatter(eem.stacked(values), eem.excitation, eem.emission))
        mask = scatter_mask(bands, eem.excitation, eem.emission)
        if bands and corrections.step(InterpolateScatter):
            values = eem.unstacked(
                interpolate_bands(eem.stacked(values), mask, eem.emission), values
            )
        elif bands:
            values = values.copy() if np.shares_memory(values, spectra.values) else values
            eem.view(values)[..., mask] = np.nan
    used = corrections.model_copy(update={"blank": blank, "bands": bands, "saturation": level})
    header = header.model_copy(update={"grid": grid, "samples": samples})
    return Corrected(SpectraSet(header, values), used, notes, findings)


def _without_lost_cells(
    values: Array, grid: Grid, level: float | None
) -> tuple[Array, float | None, list[str]]:
    levels = [each for each in (level, flat_top(values)) if each is not None]
    level = min(levels, default=None)
    lost = np.zeros(values.shape, bool) if level is None else values >= level
    if eem := EemAxes.of(grid):
        lost |= eem.unstacked(padding(eem.stacked(values)), values)
    if not lost.any():
        return values, level, []
    note = f"{lost.sum()} cells are saturated or padded with zeros, and were treated as missing."
    return np.where(lost, np.nan, values), level, [note]


def _mean(blanks: Array) -> Array:
    counts = (~np.isnan(blanks)).sum(axis=0)
    if not counts.any():
        raise InvalidInput(
            "empty_spectrum", "The solvent blanks have no values. Send one that was measured."
        )
    return np.nansum(blanks, axis=0) / np.where(counts, counts, np.nan)
