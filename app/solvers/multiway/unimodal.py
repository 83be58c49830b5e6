"""The nearest profile that has one peak."""

import numpy as np
from scipy.optimize import isotonic_regression

from app.solvers.types import Array


def nearest_unimodal(target: Array, weights: Array) -> Array:
    """Weighted least squares among all non-negative profiles that rise and then fall."""
    gains = _rising_gains(target, weights) + _rising_gains(target[::-1], weights[::-1])[::-1]
    turn = int(gains.argmax())
    parts = [
        isotonic_regression(target[part], weights=weights[part], increasing=rises).x
        for part, rises in ((slice(turn), True), (slice(turn, None), False))
    ]
    return np.maximum(np.concatenate(parts), 0)


def _rising_gains(target: Array, weights: Array) -> Array:
    """The squares that a rising, non-negative fit explains in the first 0, 1, 2 ... points."""
    pools = [(0.0, np.inf, 0.0)]
    gains = [0.0]
    for level, weight in zip(target.tolist(), weights.tolist(), strict=True):
        while len(pools) > 1 and level <= pools[-1][0]:
            before, size, _ = pools.pop()
            level, weight = (level * weight + before * size) / (weight + size), weight + size
        gains.append(pools[-1][2] + weight * max(level, 0) ** 2)
        pools.append((level, weight, gains[-1]))
    return np.array(gains)
