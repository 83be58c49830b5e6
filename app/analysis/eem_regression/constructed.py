"""The constructed EEM: for each analyte, the two spectra that cross at its peak."""

import numpy as np

from app.analysis.contract import Standards
from app.errors import InvalidInput
from app.schemas.preprocessing import ConstructedEem, Peak
from app.solvers.bilinear.peaks import crossing_cells, find_peak
from app.solvers.types import Array, Indices


def construct(standards: Standards, step: ConstructedEem) -> tuple[Indices, ConstructedEem]:
    """Which cells of a flattened EEM make the new one, and the step with every peak as used."""
    given, (excitation, emission) = step.peaks or {}, standards.grid.points()
    if strangers := sorted(set(given) - set(standards.analytes)):
        raise InvalidInput(
            "unknown_analyte",
            f"`constructed_eem` has a peak for '{strangers[0]}', which no standard holds. The "
            f"analytes are {', '.join(standards.analytes)}.",
        )
    peaks = [
        (
            _nearest(excitation, given[name].excitation_nm, f"excitation peak of '{name}'"),
            _nearest(emission, given[name].emission_nm, f"emission peak of '{name}'"),
        )
        if name in given
        else find_peak(standards.values, standards.references, at)
        for at, name in enumerate(standards.analytes)
    ]
    used = {
        name: Peak(excitation_nm=excitation[row], emission_nm=emission[column])
        for name, (row, column) in zip(standards.analytes, peaks, strict=True)
    }
    return crossing_cells(peaks, standards.grid.shape), ConstructedEem(peaks=used)


def _nearest(axis: Array, wavelength: float, what: str) -> int:
    if not axis[0] <= wavelength <= axis[-1]:
        raise InvalidInput(
            "peak_outside_grid",
            f"The {what}, {wavelength:g} nm, is outside the measured {axis[0]:g} to {axis[-1]:g} "
            "nm. Correct it, or leave it out to have it found.",
        )
    return int(np.abs(axis - wavelength).argmin())
