"""Finding the scatter bands that a set of EEMs really has, and how wide they are."""

import math
from dataclasses import dataclass

import numpy as np

from app.solvers.multiway.noise import noise_levels, roughness
from app.solvers.preprocessing.ridges import (
    Ridge,
    fit_ridge,
)
from app.solvers.preprocessing.scatter import LINES, offsets, scatter_mask, widest
from app.solvers.types import Array

_WIDTHS_NM = 1.2 * 1.55 ** np.arange(6)  # standard deviations
_NEGLIGIBLE = 0.001
_MOST_SCANS = 16
_FEWEST_SCANS = 4
_FLANK_NM = 6.0
_WIDEST_LONE_RAMAN_NM = 4.5
_LEAST_RAYLEIGH_NM = 10.0
_UNSEEN_RAYLEIGH_NM = 18.0


@dataclass(frozen=True)
class _Band:
    low: float
    high: float
    width: float = _WIDEST_LONE_RAMAN_NM
    sign: float = 0
    """Negative where a blank took away too much; zero if unknown."""


def find_scatter(
    values: Array, excitation: Array, emission: Array
) -> dict[str, tuple[float, float]]:
    """The bands of (samples, excitation, emission) that stand out of the noise.

    Cells below the first Rayleigh band are kept: their zeros pin down where an unknown
    interferent does not emit, which can double the selectivity of an analyte close to the line.
    """
    near = {
        line: distance
        for line in LINES
        if np.abs(distance := offsets(line, excitation, emission)).min() <= _UNSEEN_RAYLEIGH_NM
    }
    if not near:
        return {}
    bands: dict[str, tuple[float, float]] = {}
    for landscape in _telling_landscapes(values):
        found: dict[str, _Band] = {}
        for line, distance in near.items():
            rest = np.where(scatter_mask(_spans(found), excitation, emission), np.nan, landscape)
            if band := _band(line, rest, distance, found.get(line.replace("raman", "rayleigh"))):
                found[line] = band
        bands = widest(bands, _spans(found))
    return bands


def _spans(found: dict[str, _Band]) -> dict[str, tuple[float, float]]:
    return {line: (band.low, band.high) for line, band in found.items()}


def _telling_landscapes(values: Array) -> list[Array]:
    """The faintest sample hides scatter least, the roughest has most, the mean has least noise."""
    if len(values) == 1:
        return [values[0]]
    sizes = [np.nansum(np.abs(sample)) for sample in values]
    some = values[:: len(values) // 50 + 1]
    chosen = {int(np.argmin(sizes)), int(noise_levels(values).argmax())}
    return [*(values[row] for row in sorted(chosen)), some.mean(axis=0)]


def _band(line: str, landscape: Array, distance: Array, rayleigh: _Band | None) -> _Band | None:
    crossing = np.flatnonzero((distance[:, 0] <= -_FLANK_NM) & (distance[:, -1] >= _FLANK_NM))
    if len(crossing) < _FEWEST_SCANS:
        # The line only clips a corner: too little to judge by, and little to lose.
        return _Band(-_UNSEEN_RAYLEIGH_NM, _UNSEEN_RAYLEIGH_NM) if "rayleigh" in line else None
    if zeroed := _zeroed_band(landscape[crossing], distance[crossing]):
        return zeroed
    scans = crossing[:: len(crossing) // (_MOST_SCANS + 1) + 1]
    # Raman is faint and lies under fluorescence, so its Rayleigh band vouches for width and sign.
    like = rayleigh or _Band(0, 0, _WIDEST_LONE_RAMAN_NM if "raman" in line else math.inf)
    step = float(np.median(np.diff(distance[0])))

    def best_of(widths: Array) -> Ridge:
        ridges = [fit_ridge(landscape, distance, scans, width, step, like.sign) for width in widths]
        return max(ridges, key=lambda each: each.evidence)

    ridge = best_of(np.unique(np.maximum(np.minimum(_WIDTHS_NM, like.width), 0.3 * step)))
    if not ridge.evidence:
        return None
    ridge = best_of(np.maximum(ridge.width * 1.2 ** np.arange(-1, 2), 0.3 * step))
    rough = np.abs(roughness(landscape))
    noise = 1.48 * np.median(rough[~np.isnan(rough)]) if np.isfinite(rough).any() else 0.0
    fluorescence = np.fmax.reduce(np.abs(landscape[np.abs(distance) > 4 * ridge.width]), initial=0)
    # Out to where the flank sinks into the noise, or is nothing beside the fluorescence.
    contrast = np.clip(abs(ridge.height) / max(noise, _NEGLIGIBLE * fluorescence, 1e-200), 8, 1e4)
    reach = 1.05 * ridge.width * math.sqrt(2 * math.log(contrast))
    least = _LEAST_RAYLEIGH_NM if "rayleigh" in line else 0
    low, high = min(ridge.shift - reach, -least), max(ridge.shift + reach, least)
    return _Band(float(math.floor(low)), float(math.ceil(high)), ridge.width, np.sign(ridge.height))


def _zeroed_band(scans: Array, distance: Array) -> _Band | None:
    """The band that an instrument has overwritten with zeros, which are no measurement."""
    live = np.sort(distance[(scans != 0) & ~np.isnan(scans)])
    zeros = distance[scans == 0]
    at = np.searchsorted(live, 0.0)
    low, high = np.r_[-np.inf, live, np.inf][[at, at + 1]]
    inside = zeros[(zeros > low) & (zeros < high)]
    if len(inside) < len(scans) or not live.size:
        return None
    high = float(math.ceil(inside.max()))
    return _Band(max(float(math.floor(inside.min())), -max(high, _UNSEEN_RAYLEIGH_NM)), high)
