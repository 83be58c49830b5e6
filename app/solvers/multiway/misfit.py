"""How much of a residual is smooth structure that the model missed, and how much is noise.

Spectra are smooth and noise is not, so both tests look at the slowest waves of the residual's
cosine transform. A way that is not smooth is taken whole. Where none is, structure is a pattern
that stands out of the residual's singular values.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.fft import idct

from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.noise import usual_waves
from app.solvers.multiway.observations import Model, Observations, residual_blocks
from app.solvers.types import Array, Mask

_SIGNIFICANCE = 4.0
_PROMINENT = 1.8  # pure noise passes this about once in 300 samples
_COLOURED = 2.0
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
    data: Observations, model: Model, start: int = 0, *, profile_noise: float = 0.0
) -> Misfit:
    """Of the samples from row `start` on. `profile_noise` is the variance of noisier samples that
    they share profiles with, whose errors look like structure in a cleaner one."""
    parts = []
    for rows, residual, observed in residual_blocks(data, model, start):
        signal = np.einsum("kp,kp->k", data.unfolded[rows], data.unfolded[rows])
        misfit = misfit_of(residual, observed, signal, profile_noise, data.slow_waves)
        parts.append(vars(misfit).values())
    return Misfit(*(np.concatenate(each) for each in zip(*parts, strict=True)))


def misfit_of(
    residual: Array,
    observed: Mask,
    signal: Array,
    profile_noise: float = 0.0,
    slow_waves: tuple[int, ...] | None = None,
) -> Misfit:
    """Of any model's residuals, (samples, *ways), which are zero where not observed."""
    slow_waves = slow_waves or tuple(map(usual_waves, residual.shape[1:]))
    squares = (residual * residual).reshape(len(residual), -1)
    total, size = squares.sum(axis=1), squares.shape[1]
    cells = observed.reshape(len(residual), -1).sum(axis=1)
    if not any(slow_waves):
        excess, chance = _beyond_noise(residual, profile_noise)
        return Misfit(signal, total, excess, chance, cells, np.zeros(len(total)))
    blocks = _wave_blocks(residual, slow_waves)
    inherited = profile_noise * sum(blocks.shape[2:]) / 2
    blocks = _nearly_square(blocks)
    waves, strongest = blocks[0, 0].size, np.linalg.eigvalsh(blocks @ blocks.mT)[:, :, -1]
    slow, *faster = (blocks**2).sum(axis=(2, 3)).T
    white, beside = np.maximum(total - slow, 0) * waves / (size - waves), np.max(faster, axis=0)
    # Noise that an instrument has smoothed fills some faster waves too, with no leading pattern.
    leading = strongest[:, 1:].max(axis=1)
    is_coloured = (beside > _COLOURED * white) & (leading < beside / 2)
    expected = np.where(is_coloured, beside, white)
    # Noise that sits in a part of the landscape has fewer independent waves.
    shares = squares / (total[:, None] + 1e-300)
    spread = np.clip((shares * shares).sum(axis=1) * size / 3, 1, waves)
    found = np.array(
        [
            slow - expected,
            np.maximum(expected * np.sqrt(2 * spread / waves), inherited / _SIGNIFICANCE),
        ]
    )
    if not all(slow_waves):
        # Beside a rough way, another may be smooth by chance, and not for what was missed.
        pattern = np.array(_beyond_noise(residual, profile_noise))
        found = np.where(pattern[0] > np.maximum(total / 2, found[0]), pattern, found)
    usual = np.where(is_coloured, leading, strongest[:, 1:].mean(axis=1))
    prominence = strongest[:, 0] / (np.maximum(usual, inherited) + 1e-300)
    return Misfit(signal, total, found[0], found[1], cells, prominence)


def _wave_blocks(residual: Array, slow_waves: tuple[int, ...]) -> Array:
    """(samples, blocks, *ways). Each smooth way is slow in half of the blocks and faster in the
    others, and the first block is slow in all."""
    blocks = residual[:, None]
    for way, count in reversed(list(enumerate(slow_waves, start=2))):
        if count:
            waves = blocks.swapaxes(way, -1) @ _waves(blocks.shape[way], 2 * count).T
            halves = waves[..., :count], waves[..., count:]
            blocks = np.concatenate(halves, axis=1).swapaxes(way, -1)
    return blocks


def _nearly_square(blocks: Array) -> Array:
    """Each block as a matrix that is no higher than wide."""
    heights, size = np.cumprod(blocks.shape[2:]), blocks[0, 0].size
    height = heights[np.minimum(heights, size // heights).argmax()]
    matrices = blocks.reshape(*blocks.shape[:2], height, -1)
    return matrices if height**2 <= size else matrices.mT


def _beyond_noise(residual: Array, profile_noise: float) -> tuple[Array, Array]:
    """How far each residual's largest squared singular value is above Marchenko and Pastur's
    edge, and how far it is by chance."""
    matrices = _nearly_square(residual[:, None])[:, 0]
    powers, (height, width) = np.linalg.eigvalsh(matrices @ matrices.mT), matrices.shape[1:]
    roots = np.sqrt([height, width])
    noise = np.maximum(np.median(powers, axis=1), 0) / (width - height / 3)
    chance = noise * 1.5 * roots.sum() * np.cbrt((1 / roots).sum())
    inherited = profile_noise * sum(residual.shape[1:]) / _SIGNIFICANCE
    return powers[:, -1] - noise * roots.sum() ** 2, np.maximum(chance, inherited)


@lru_cache(maxsize=16)
def _waves(size: int, count: int) -> Array:
    """The first rows of the orthonormal cosine transform."""
    return idct(np.eye(count, size), norm="ortho")
