"""How much of a residual is smooth structure that the model missed, and how much is noise.

Spectra are smooth and noise is not, so both tests look at the slowest waves of the residual's
cosine transform.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.objective import Observations, residual_blocks
from app.solvers.multiway.trilinear import Factors
from app.solvers.types import Array, Mask

_MOST_WAVES = 10
_SIGNIFICANCE = 4.0
_PROMINENT = 1.8  # pure noise passes this about once in 300 samples
NEEDED_RATIO = 4.0
BLEMISH = 0.01  # of the size of the signal
PLAIN = 0.04


@dataclass(frozen=True)
class Misfit:
    """One entry for each sample. Those that have a unit are sums of squares."""

    signal: Array
    residual: Array
    smooth: Array
    """In the slowest waves of the residual, beyond what noise puts there. May be negative."""
    chance: Array
    """The standard deviation of `smooth` for a residual of pure noise."""
    cells: Array
    prominence: Array
    """The strongest bilinear pattern in the slow waves, over the same in faster ones."""

    @property
    def structured(self) -> Mask:
        # Among more samples, chance reaches further.
        prominent = self.prominence > _PROMINENT + 0.2 * np.log(len(self.signal))
        significant = prominent | (self.smooth > _SIGNIFICANCE * self.chance)
        return significant & (self.residual > 100 * EXACT * self.signal)

    @property
    def relative(self) -> Array:
        """The size of the structure beyond chance, as a fraction of the signal's."""
        beyond = np.maximum(self.smooth - 2 * self.chance, 0) * self.structured
        return np.sqrt(beyond / (self.signal + 1e-300))

    def pooled(self) -> "Misfit":
        """All the samples as one."""
        signal, residual, smooth, variance, cells, prominence = (
            each.sum(keepdims=True)
            for each in (
                self.signal,
                self.residual,
                self.smooth,
                self.chance**2,
                self.cells,
                self.prominence / len(self.signal),
            )
        )
        return Misfit(signal, residual, smooth, np.sqrt(variance), cells, prominence)


def is_needed(before: Misfit, after: Misfit, *, plain: float = PLAIN) -> Mask:
    """Whether a further component is beyond doubt a real one.

    Real residuals never fall to the noise, and one more component always takes a little of them.
    It must take most of the residual, or structure that is more than `plain` of the signal.
    """
    gain, signal = before.residual - after.residual, before.signal
    most = (gain > (NEEDED_RATIO - 1) * after.residual) & (gain > BLEMISH**2 * signal)
    smoothed = before.smooth - after.smooth
    return before.structured & (most | (smoothed > np.maximum(plain**2 * signal, before.chance)))


def measure_misfit(
    data: Observations, factors: Factors, start: int = 0, *, profile_noise: float = 0.0
) -> Misfit:
    """Of the samples from row `start` on. `profile_noise` is the variance of noisier samples that
    they share profiles with, whose errors look like structure in a cleaner one."""
    parts = []
    for rows, residual, observed in residual_blocks(data, factors, start):
        signal = np.einsum("kp,kp->k", data.unfolded[rows], data.unfolded[rows])
        parts.append(vars(misfit_of(residual, observed, signal, profile_noise)).values())
    return Misfit(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def misfit_of(residual: Array, observed: Mask, signal: Array, profile_noise: float = 0.0) -> Misfit:
    """Of any model's residuals, (samples, first, second), which are zero where not observed."""
    first, second = (_waves(size) for size in residual.shape[1:])
    waves, size = len(first) * len(second) // 4, residual[0].size
    inherited = profile_noise * (len(first) + len(second)) / 4
    squares = residual * residual
    total = squares.sum(axis=(1, 2))
    # Four blocks of waves, of which the first is slow in both ways.
    blocks = (first @ residual @ second.T).reshape(-1, 2, len(first) // 2, 2, len(second) // 2)
    blocks = blocks.swapaxes(2, 3).reshape(len(residual), 4, len(first) // 2, -1)
    strongest = np.linalg.eigvalsh(blocks @ blocks.swapaxes(2, 3))[:, :, -1]
    slow = (blocks[:, 0] ** 2).sum(axis=(1, 2))
    expected = np.maximum(total - slow, 0) * waves / (size - waves)
    # Noise that sits in a part of the landscape has fewer independent waves.
    shares = squares / (total[:, None, None] + 1e-300)
    spread = np.clip((shares * shares).sum(axis=(1, 2)) * size / 3, 1, waves)
    return Misfit(
        signal,
        total,
        slow - expected,
        np.maximum(expected * np.sqrt(2 * spread / waves), inherited / _SIGNIFICANCE),
        observed.sum(axis=(1, 2)),
        strongest[:, 0] / (np.maximum(strongest[:, 1:].mean(axis=1), inherited) + 1e-300),
    )


@lru_cache(maxsize=16)
def _waves(size: int) -> Array:
    """The first rows of the orthonormal cosine transform: the slow ones, and as many again."""
    count = 2 * min(_MOST_WAVES, size // 2)
    waves = np.cos(np.pi * np.arange(count)[:, None] * (np.arange(size) + 0.5) / size)
    return waves / np.linalg.norm(waves, axis=1, keepdims=True)
