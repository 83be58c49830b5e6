"""Everything that varies among the standards, whether or not it bears on the analyte.

A model of few components leaves large residuals, in which a foreign band can hide. What lies
outside this wider space is little more than noise, so the same band stands out.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.engine import ROUNDING
from app.solvers.types import Array, Indices, Mask

_MOST_DIRECTIONS = 20
_MOST_STANDARDS = 200
_CLEAR_SHAPE = 0.1  # of the mean spectrum's own


@dataclass(frozen=True)
class Subspace:
    centre: Array
    """(channels,)"""
    basis: Array
    """(directions, channels), orthonormal."""
    variances: Array
    """(directions,)"""
    shape: Array
    """(channels,): the mean spectrum's peaks and troughs; zero if any standard inverts them."""

    def is_inverted(self, spectra: Array) -> Mask:
        """Which spectra have troughs for peaks, as a reflectance has beside an absorbance."""
        return spectra @ self.shape < -_CLEAR_SHAPE * (self.shape @ self.shape)

    def remainders(self, spectra: Array) -> Array:
        """The part of each spectrum that lies outside the space."""
        outside = spectra - self.centre
        outside -= outside @ self.basis.T @ self.basis
        return outside


def principal_subspace(spectra: Array, rows: Indices) -> Subspace:
    """The leading principal components of those rows, or of an even selection of many."""
    chosen = spectra[evenly(rows, _MOST_STANDARDS)]
    centre = chosen.mean(axis=0)
    shape = centre - centre.mean()
    is_upright = np.all(chosen @ shape > -_CLEAR_SHAPE * (shape @ shape))
    chosen -= centre
    variances, vectors = np.linalg.eigh(chosen @ chosen.T)
    rank = int(np.count_nonzero(variances > ROUNDING * variances.sum()))
    directions = min(rank, _MOST_DIRECTIONS, spectra.shape[1] // 2)
    basis, _ = np.linalg.qr(chosen.T @ vectors[:, ::-1][:, :directions])
    variances = variances[::-1][:directions] / len(chosen)
    return Subspace(centre, np.ascontiguousarray(basis.T), variances, shape * is_upright)


def evenly(rows: Indices, most: int) -> Indices:
    """At most so many of the rows, from the first to the last."""
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp)]
