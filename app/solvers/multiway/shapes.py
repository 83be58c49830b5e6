"""What is known of the profiles along one way: that they are smooth, or have one peak."""

from dataclasses import dataclass

import numpy as np

from app.solvers.multiway.unimodal import nearest_unimodal
from app.solvers.types import Array

_TIE = 1e5  # times the data's own hold on a point


@dataclass(frozen=True)
class Shape:
    penalty: Array
    """(3, points): the diagonal and two bands below it of R, where a profile p of unit length
    adds p'Rp to the loss. It does not depend on the scores, so it never shrinks them."""
    unimodal: bool
    """With one peak, and nowhere below zero."""

    def cost(self, profiles: Array) -> float:
        return float(np.vdot(profiles, banded_product(self.penalty, profiles)))

    def slope(self, profiles: Array) -> Array:
        """Half the gradient of the cost, which a profile's length does not change."""
        pull = banded_product(self.penalty, profiles)
        return pull - profiles * np.vecdot(profiles.T, pull.T)

    def stiffness(self, profiles: Array, hold: Array) -> Array:
        """(3, points, n): what joins the Gauss-Newton matrix, whose diagonal is about `hold`.
        Points that unimodality has levelled move together, until a sweep parts them."""
        bands = np.repeat(self.penalty[:, :, None], profiles.shape[1], axis=2)
        if self.unimodal:
            ties = (profiles[1:] == profiles[:-1]) * (profiles[1:] > 0) * _TIE * hold
            bands[0, 1:] += ties
            bands[0, :-1] += ties
            bands[1, :-1] -= ties
        return bands

    def improved(self, profiles: Array, grams: Array, right: Array, *, bounded: bool) -> Array:
        """Profiles of this shape that better solve each point's normal equations."""
        # With the penalty's row sums as its curvature, a step cannot overshoot.
        reach = banded_product(np.abs(self.penalty), np.ones((len(profiles), 1)))[:, 0]
        right, profiles = right - self.slope(profiles), profiles.copy()
        for n in range(profiles.shape[1]):
            curvature = grams[..., n, n] + reach + 1e-150
            descent = right[:, n] - np.vecdot(grams[..., n, :], profiles)
            target = profiles[:, n] + descent / curvature
            if self.unimodal:
                target = nearest_unimodal(target, curvature)
            profiles[:, n] = np.maximum(target, 0) if bounded else target
        return profiles


def curvature_penalty(points: Array) -> Array:
    """The bands of D'D, where D takes second differences. Uneven steps are allowed for, so that
    a straight line costs nothing."""
    gaps = np.diff(points) / np.median(np.diff(points))
    before, after = 1 / gaps[:-1], 1 / gaps[1:]
    rows = np.array([before, -before - after, after]) * np.sqrt(2 / (gaps[:-1] + gaps[1:]))
    bands = np.zeros((3, len(points)))
    for band in range(3):
        for at in range(3 - band):
            bands[band, at : at + len(before)] += rows[at] * rows[at + band]
    return bands


def banded_product(bands: Array, columns: Array) -> Array:
    """A symmetric matrix, given by its diagonal and the bands below it, times `columns`."""
    product = bands[0, :, None] * columns
    for band in range(1, len(bands)):
        product[band:] += bands[band, :-band, None] * columns[:-band]
        product[:-band] += bands[band, :-band, None] * columns[band:]
    return product
