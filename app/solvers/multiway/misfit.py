"""How much of a residual is smooth structure that the model missed, and how much is noise."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.objective import Observations, residual_blocks
from app.solvers.multiway.trilinear import Factors
from app.solvers.types import Array, Mask

_MOST_WAVES = 12
_SIGNIFICANCE = 4.0
_NEEDED_RATIO = 4.0
_BLEMISH = 0.01  # of the size of the signal
_PLAIN = 0.04


@dataclass(frozen=True)
class Misfit:
    """Sums of squares, one for each sample."""

    signal: Array
    residual: Array
    smooth: Array
    """In the slowest waves of the residual, beyond what noise puts there. May be negative."""
    chance: Array
    """The standard deviation of `smooth` for a residual of pure noise."""
    cells: Array

    @property
    def structured(self) -> Mask:
        return self.smooth > _SIGNIFICANCE * self.chance + 10 * EXACT * self.signal

    @property
    def relative(self) -> Array:
        """The size of the structure beyond chance, as a fraction of the signal's."""
        return np.sqrt(np.maximum(self.smooth - 2 * self.chance, 0) / (self.signal + 1e-300))

    def pooled(self) -> "Misfit":
        """All the samples as one."""
        signal, residual, smooth, variance, cells = (
            each.sum(keepdims=True)
            for each in (self.signal, self.residual, self.smooth, self.chance**2, self.cells)
        )
        return Misfit(signal, residual, smooth, np.sqrt(variance), cells)


def is_needed(before: Misfit, after: Misfit) -> Mask:
    """Whether a further component is beyond doubt a real one.

    Real residuals never fall to the noise, and one more component always takes a little of them.
    It must take most of the residual, or structure too large to be an instrument's blemish.
    """
    gain, signal = before.residual - after.residual, before.signal
    most = (gain > (_NEEDED_RATIO - 1) * after.residual) & (gain > _BLEMISH**2 * signal)
    return before.structured & (most | (before.smooth - after.smooth > _PLAIN**2 * signal))


def measure_misfit(data: Observations, factors: Factors, start: int = 0) -> Misfit:
    """Of the samples from row `start` on."""
    first, second = (_slow_waves(size) for size in data.weights.shape)
    waves = len(first) * len(second)
    parts = []
    for rows, residual, observed in residual_blocks(data, factors, start):
        squares = residual * residual
        total, cells = squares.sum(axis=(1, 2)), observed.sum(axis=(1, 2))
        slow = ((first @ residual @ second.T) ** 2).sum(axis=(1, 2))
        share = waves / residual[0].size
        expected = np.maximum(total - slow, 0) * share / max(1 - share, 0.1)
        # Noise that sits in a part of the landscape has fewer independent waves.
        spread = (squares * squares).sum(axis=(1, 2)) * residual[0].size / (3 * total**2 + 1e-300)
        chance = expected * np.sqrt(2 * np.clip(spread, 1, waves) / waves)
        signal = np.einsum("kp,kp->k", data.unfolded[rows], data.unfolded[rows])
        parts.append((signal, total, slow - expected, chance, cells))
    return Misfit(*(np.concatenate(each) for each in zip(*parts, strict=True)))


@lru_cache(maxsize=16)
def _slow_waves(size: int) -> Array:
    """The slowest rows of the orthonormal cosine transform."""
    count = max(1, min(_MOST_WAVES, (size + 1) // 2))
    waves = np.cos(np.pi * np.arange(count)[:, None] * (np.arange(size) + 0.5) / size)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)
