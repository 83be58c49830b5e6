"""What is done to every spectrum before a method sees it, alike in calibration and prediction."""

import numpy as np

from app.analysis.alignment import align
from app.analysis.stored_model import State
from app.errors import InvalidInput
from app.schemas.preprocessing import Crop, Scatter, ScatterBands
from app.schemas.specifications import Treatment
from app.schemas.spectra_set import Grid, SpectraSet
from app.solvers.preprocessing.scatter import scatter_mask, widest
from app.solvers.preprocessing.scatter_search import find_scatter
from app.solvers.types import Array


class Corrections(State):
    grid: Grid
    """After cropping."""
    blank: Array | None
    bands: dict[str, tuple[float, float]]
    finds_scatter: bool

    @property
    def scatter(self) -> Scatter:
        return ScatterBands(**self.bands) if self.bands else "none"


def fit_corrections(
    spectra: SpectraSet, treatment: Treatment
) -> tuple[Corrections, SpectraSet, list[str]]:
    """The corrections, the corrected spectra without their solvent blanks, and notes."""
    grid = spectra.header.grid
    explicit = treatment.scatter if isinstance(treatment.scatter, ScatterBands) else None
    if grid.kind != "eem" and (explicit or treatment.preprocessing):
        raise InvalidInput(
            "step_kind_mismatch",
            "Scatter bands and `crop` apply to EEMs, and these are not. Leave them out.",
        )
    for step in treatment.preprocessing or []:
        grid = _cropped(grid, step)
    unfitted = Corrections(
        grid=grid,
        blank=None,
        bands=explicit.model_dump(exclude_none=True) if explicit else {},
        finds_scatter=grid.kind == "eem" and treatment.scatter == "auto",
    )
    return _apply(unfitted, spectra, widen_scatter=True)


def correct(
    corrections: Corrections, spectra: SpectraSet, *, widen_scatter: bool
) -> tuple[SpectraSet, list[str]]:
    """`widen_scatter` also masks what the samples scatter beyond the standards' bands."""
    return _apply(corrections, spectra, widen_scatter=widen_scatter)[1:]


def _apply(
    corrections: Corrections, spectra: SpectraSet, *, widen_scatter: bool
) -> tuple[Corrections, SpectraSet, list[str]]:
    grid, header = corrections.grid, spectra.header
    values, notes = align(spectra.values, header.grid, grid)
    is_blank = np.array([sample.role == "solvent_blank" for sample in header.samples])
    if is_blank.all():
        raise InvalidInput("only_blanks", "Every sample is a solvent blank. Add the samples.")
    blank = corrections.blank
    if is_blank.any():
        blank = _mean(values[is_blank])
        notes.append(f"The mean of {is_blank.sum()} solvent blank(s) was subtracted.")
    kept = SpectraSet(header.model_copy(update={"grid": grid}), values).select(
        np.flatnonzero(~is_blank).tolist()
    )
    values, bands = kept.values, corrections.bands
    if blank is not None and not header.blank_subtracted:
        values = values - blank
    if corrections.finds_scatter and widen_scatter:
        bands = widest(bands, find_scatter(values, *grid.points()))
    if bands:
        values = np.where(scatter_mask(bands, *grid.points()), np.nan, values)
    used = corrections.model_copy(update={"blank": blank, "bands": bands})
    return used, SpectraSet(kept.header, values), notes


def _mean(blanks: Array) -> Array:
    counts = (~np.isnan(blanks)).sum(axis=0)
    return np.nansum(blanks, axis=0) / np.where(counts, counts, np.nan)


def _cropped(grid: Grid, crop: Crop) -> Grid:
    axes = []
    for axis, bounds in zip(grid.axes, (crop.excitation_nm, crop.emission_nm), strict=True):
        points = [p for p in axis.points if bounds is None or bounds[0] <= p <= bounds[1]]
        if not points:
            raise InvalidInput(
                "empty_range",
                f"`crop` keeps nothing of the {axis.name}, which runs from {axis.points[0]:g} to "
                f"{axis.points[-1]:g} nm. Give limits within that.",
            )
        axes.append(axis.model_copy(update={"points": points}))
    return grid.model_copy(update={"axes": axes})
