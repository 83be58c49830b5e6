"""The uncentred principal components of a series of spectra, and the noise that they leave."""

from dataclasses import dataclass

import numpy as np

from app.solvers.columns import upright
from app.solvers.types import Array

ROUNDING = 3e-7  # of the largest singular value; a Gram matrix resolves nothing smaller
_KEPT = 30


@dataclass(frozen=True)
class Noise:
    """What a model of some rank leaves in each cell."""

    deviation: float
    edge: float
    """The largest singular value that white noise of that size would have."""
    pattern: float
    """By how much the largest singular value that is left exceeds the edge, in quadrature."""


@dataclass(frozen=True)
class Principal:
    singular_values: Array
    """All of them, largest first. Zero where they are rounding error."""
    scores: Array
    """(samples, kept)"""
    loadings: Array
    """(channels, kept), orthonormal."""

    def left_after(self, rank: int) -> float:
        """The residual sum of squares of the best model of that rank."""
        return float(np.sum(self.singular_values[rank:] ** 2))

    def noise(self, rank: int) -> Noise:
        samples, channels = len(self.scores), len(self.loadings)
        cells = max(samples - rank, 1) * max(channels - rank, 1)
        floor = ROUNDING * self.singular_values[0]
        deviation = np.sqrt(max(self.left_after(rank), floor**2) / cells)
        edge = deviation * (np.sqrt(samples) + np.sqrt(channels))
        largest = self.singular_values[rank:].max(initial=0)
        return Noise(float(deviation), float(edge), float(np.sqrt(max(largest**2 - edge**2, 0))))


def principal_components(values: Array) -> Principal:
    """From the Gram matrix of the shorter side, which is several times quicker than an SVD."""
    is_wide = len(values) < values.shape[1]
    squares, vectors = np.linalg.eigh(values @ values.T if is_wide else values.T @ values)
    loadings = vectors[:, ::-1][:, :_KEPT]
    if is_wide:
        loadings = np.linalg.qr(values.T @ loadings)[0]
    loadings = loadings * upright(loadings)
    singular_values = np.sqrt(np.maximum(squares[::-1], 0))
    singular_values[singular_values < ROUNDING * singular_values[0]] = 0
    return Principal(singular_values, values @ loadings, loadings)
