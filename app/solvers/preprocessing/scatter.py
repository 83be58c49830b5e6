"""Where Rayleigh and Raman scatter lie in an EEM."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.interpolate import PchipInterpolator

from app.solvers.multiway.missing import interpolated
from app.solvers.types import Array, Mask

WATER_RAMAN_SHIFT = 3.4e-4  # per nm, which is 3400 cm-1

Bands = Mapping[str, tuple[float, float]]
"""By name of the line: from and to, in nm of emission about it."""


def _raman(excitation: Array) -> Array:
    return excitation / np.maximum(1 - WATER_RAMAN_SHIFT * excitation, 1e-6)


LINES: dict[str, Callable[[Array], Array]] = {
    "rayleigh_1": lambda excitation: excitation,
    "rayleigh_2": lambda excitation: 2 * excitation,
    "raman_1": _raman,
    "raman_2": lambda excitation: 2 * _raman(excitation),
}


def offsets(line: str, excitation: Array, emission: Array) -> Array:
    """How far above the line each cell's emission is: (excitation, emission), in nm."""
    return emission - LINES[line](excitation)[:, None]


def scatter_mask(bands: Bands, excitation: Array, emission: Array) -> Mask:
    """True in the bands: (excitation, emission)."""
    mask = np.zeros((len(excitation), len(emission)), bool)
    for line, (low, high) in bands.items():
        distance = offsets(line, excitation, emission)
        mask |= (distance >= low) & (distance <= high)
    return mask


def widest(*band_sets: Bands) -> dict[str, tuple[float, float]]:
    """The bands that cover all the given ones."""
    return {
        line: (min(low for low, _ in spans), max(high for _, high in spans))
        for line in LINES
        if (spans := [bands[line] for bands in band_sets if line in bands])
    }


def interpolate_bands(values: Array, mask: Mask, emission: Array) -> Array:
    """`values` with the masked cells filled along each emission scan, by cubics that cannot
    overshoot. At the end of a scan the nearest value is held."""
    filled = values.copy()
    for scan in np.flatnonzero(mask.any(axis=1)):
        hidden, known = mask[scan], values[:, scan, ~mask[scan]]
        if known.shape[1] < 2:
            filled[:, scan, hidden] = np.nan
            continue
        points = emission[~hidden]
        curve = PchipInterpolator(points, interpolated(known), axis=1)
        filled[:, scan, hidden] = curve(np.clip(emission[hidden], points[0], points[-1]))
    return filled
