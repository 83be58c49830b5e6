"""Fitting a ridge of scatter along its line.

In each emission scan a Gaussian on a cubic baseline is fitted about the line. It counts as scatter
when it keeps its sign along the line, and is higher than noise or the curvature of a fluorescence
band could make it.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.least_squares import restricted_inverse
from app.solvers.types import Array

_SHIFTS_NM = np.linspace(-7, 7, 15)  # a monochromator's error, or another solvent's Raman
_NARROWEST_FLUORESCENCE_NM = 10.0
_CLEAR = 2.5  # a height, in multiples of its doubt


@dataclass(frozen=True)
class Ridge:
    width: float
    shift: float
    height: float
    evidence: float


def fit_ridge(
    landscape: Array, distance: Array, scans: Array, width: float, step: float, expected_sign: float
) -> Ridge:
    """The best ridge of this width; its evidence is zero unless the scans agree on one."""
    reach = max(3 * width + 4, 4.5 * step)
    window = np.abs(distance[scans]) <= reach
    columns = window.argmax(axis=1)[:, None] + np.arange(window.sum(axis=1).max())
    cells = scans[:, None], np.minimum(columns, landscape.shape[1] - 1)
    x, signal = distance[cells][:, None], landscape[cells][:, None]
    used = (np.abs(x) <= reach) & ~np.isnan(signal) & (columns < landscape.shape[1])[:, None]
    signal = np.where(used, signal, 0.0)
    baseline = (x / reach) ** np.arange(4)[:, None] * used
    solver = restricted_inverse(baseline @ baseline.transpose(0, 2, 1), None) @ baseline

    def off_baseline(curves: Array) -> Array:
        return curves - curves @ baseline.transpose(0, 2, 1) @ solver

    squared = -0.5 * (x - _SHIFTS_NM[:, None]) ** 2
    peaks = np.exp(squared / width**2) * used  # (scans, shifts, points)
    filters, curved = off_baseline(peaks), off_baseline(signal)
    norms = (filters * filters).sum(axis=2) + 1e-9
    heights = (filters * signal).sum(axis=2) / norms
    freedom = used.sum(axis=2) - 5
    misfit = np.maximum((curved * curved).sum(axis=2) - heights**2 * norms, 0)
    # The height that the narrowest fluorescence band of the local size could mimic.
    mimic = (filters * np.exp(squared / _NARROWEST_FLUORESCENCE_NM**2)).sum(axis=2) / norms
    level = np.maximum(
        (np.abs(signal - heights[:, :, None] * peaks) * np.sqrt(np.sqrt(peaks))).max(axis=2),
        _level_beside(landscape, distance, scans, width)[:, None],
    )
    doubt = np.sqrt(misfit / np.maximum(freedom, 1) / norms + (0.3 * mimic * level) ** 2)
    t = np.where((freedom > 1) & (norms > 1e-2), heights / (doubt + 1e-200), 0)

    sign = expected_sign or np.sign(np.clip(t, -_CLEAR, _CLEAR).sum(axis=0))
    agreed = ((t * sign > _CLEAR).sum(axis=0) >= max(3, len(scans) / 4)) & (
        (t * sign > 0).mean(axis=0) >= 0.7
    )
    evidence = agreed * np.log1p(np.clip(t * sign, 0, 1e6) ** 2).sum(axis=0)
    best = int(evidence.argmax())
    if abs(_SHIFTS_NM[best]) == _SHIFTS_NM[-1]:
        evidence *= 0  # the flank of something further off
    clear = heights[:, best] * ((t * sign)[:, best] > _CLEAR)
    return Ridge(width, _SHIFTS_NM[best], clear[np.abs(clear).argmax()], evidence[best])


def _level_beside(landscape: Array, distance: Array, scans: Array, width: float) -> Array:
    """The signal at the emission of each scan's line, in the scans that the ridge has just left."""
    columns = np.abs(distance[scans]).argmin(axis=1)
    away = np.abs(distance[:, columns])
    gap = np.where(away > 3 * width, away, np.inf)
    beside = np.isfinite(gap) & (gap <= 1.5 * gap.min(axis=0))
    return np.fmax.reduce(np.abs(landscape[:, columns]), axis=0, initial=0, where=beside)
