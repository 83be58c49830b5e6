"""The Cholesky factor L of one way's part of the Gauss-Newton matrix, by which it is eliminated.

`forward` applies the inverse of L and `backward` that of its transpose, to (points, n, z).
Variables that are not `free` come out as zero. A singular matrix raises `LinAlgError`.
"""

import numpy as np
from scipy.linalg import cholesky_banded
from scipy.linalg.lapack import dtbtrs

from app.solvers.least_squares import restricted
from app.solvers.types import Array, Mask


class BlockFactor:
    """Of a way whose points do not feel each other, from its (points, n, n) blocks."""

    def __init__(self, blocks: Array, free: Mask | None) -> None:
        self._inverse = np.linalg.inv(
            np.linalg.cholesky(blocks if free is None else restricted(blocks, free))
        )
        if free is not None:
            self._inverse *= free[:, None, :]

    def forward(self, right: Array) -> Array:
        return self._inverse @ right

    def backward(self, right: Array) -> Array:
        return self._inverse.mT @ right


class BandFactor:
    """Of a way in which a `stiffness`, (3, points, n), ties each point to its neighbours."""

    def __init__(self, blocks: Array, free: Mask | None, stiffness: Array) -> None:
        points, count = blocks.shape[:2]
        bands = np.zeros((2 * count + 1, points, count))
        for band in range(count):
            bands[band, :, : count - band] = blocks.diagonal(-band, 1, 2)
        bands[::count] += stiffness
        bands = bands.reshape(len(bands), -1)
        self._free = np.ones(points * count, bool) if free is None else free.ravel()
        for band, entries in enumerate(bands):
            entries *= self._free & np.roll(self._free, -band)
        bands[0, ~self._free] = 1
        self._factor = cholesky_banded(bands, lower=True, check_finite=False)

    def forward(self, right: Array) -> Array:
        return self._solved(right, "N")

    def backward(self, right: Array) -> Array:
        return self._solved(right, "T")

    def _solved(self, right: Array, transposed: str) -> Array:
        columns = right.reshape(len(self._free), -1) * self._free[:, None]
        return dtbtrs(self._factor, columns, uplo="L", trans=transposed)[0].reshape(right.shape)
