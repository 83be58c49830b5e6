"""The area of water's Raman band, which turns an instrument's counts into Raman units."""

import numpy as np

from app.analysis.corrections.eem_axes import EemAxes
from app.analysis.corrections.plan import has_blank
from app.analysis.magnitudes import SMALLEST
from app.errors import InvalidInput
from app.schemas.spectra_set import SpectraHeader, SpectraSet
from app.solvers.preprocessing.scatter import LINES
from app.solvers.types import Array

_EXCITATION_NM = 350.0
_BAND_NM = np.array([371.0, 428.0])
_NEAREST_NM = 5.0


def check_raman(header: SpectraHeader, *, wanted: bool) -> None:
    if header.raman_normalised and not wanted and EemAxes.of(header.grid):
        raise InvalidInput(
            "signal_mismatch",
            "These spectra are in Raman units, and the calibration is not. Send them as measured.",
        )
    if wanted and not header.raman_normalised and not header.raman_scan:
        if header.blank_subtracted or not has_blank(header):
            raise _missing("The set has no `raman_scan`, and no solvent blank as it was measured")
        _nearest_line(_eem_axes(header).excitation)


def raman_area(spectra: SpectraSet) -> tuple[float, str]:
    """From the set's Raman scan, or else its solvent blanks; and a note that says so."""
    header = spectra.header
    if scan := header.raman_scan:
        source, excitation = "`raman_scan`", scan.excitation_nm
        _nearest_line(np.array([excitation]))
        emission, values = map(np.array, scan.ascending())
    else:
        eem = _eem_axes(header)
        excitations, emission = eem.excitation, eem.emission
        line = _nearest_line(excitations)
        blanks = [
            row for row, sample in enumerate(header.samples) if sample.role == "solvent_blank"
        ]
        source, excitation = "the solvent blanks", excitations[line]
        values = eem.stacked(spectra.values[blanks])[:, line].mean(axis=0)
    # The band moves with the excitation, and the limits with it.
    centres = LINES["raman_1"](np.array([excitation, _EXCITATION_NM]))
    low, high = _BAND_NM + centres[0] - centres[1]
    if emission[0] > low + _NEAREST_NM or emission[-1] < high - _NEAREST_NM:
        raise _missing(f"The emission of {source} does not cover {low:.0f} to {high:.0f} nm")
    points = np.r_[low, emission[(emission > low) & (emission < high)], high]
    area = float(np.trapezoid(np.interp(points, emission, values), points))
    if not area > SMALLEST:
        raise _missing(f"The Raman band of {source} has missing values or no area")
    return area, f"The Raman area is {area:.6g}, from {source} at excitation {excitation:g} nm."


def _eem_axes(header: SpectraHeader) -> EemAxes:
    if (eem := EemAxes.of(header.grid)) is None:
        raise _missing("The solvent blanks have no excitation and emission in nm")
    return eem


def _nearest_line(excitations: Array) -> int:
    line = int(np.abs(excitations - _EXCITATION_NM).argmin())
    if abs(excitations[line] - _EXCITATION_NM) > _NEAREST_NM:
        raise _missing(f"The nearest excitation to {_EXCITATION_NM:g} nm is {excitations[line]:g}")
    return line


def _missing(cause: str) -> InvalidInput:
    return InvalidInput(
        "missing_raman_band",
        f"{cause}. Raman units need that day's water at excitation {_EXCITATION_NM:g} ± "
        f"{_NEAREST_NM:g} nm: send it as `raman_scan`, or set `raman_normalised` if that is done.",
    )
