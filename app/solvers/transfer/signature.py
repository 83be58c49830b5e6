"""Knowing an instrument by its spectra.

A model's own distances cannot do that after a transfer: the original instrument's spectra fit
it best of all, and would be given a correction that they do not need.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.folds import count_of
from app.solvers.regression.subspace import Subspace, evenly, principal_subspace
from app.solvers.statistics.control_limits import Limits, control_limits
from app.solvers.types import EPSILON, Array, Indices

_MOST_STANDARDS = 100


@dataclass(frozen=True)
class Signature:
    channels: Array
    """Those that every transfer sample had."""
    subspace: Subspace
    """About the instrument's own mean."""
    limits: Limits

    def distances(self, spectra: Array) -> Array:
        return _distances(self.subspace, spectra[:, self.channels])


def fit_signature(spectra: Array, folds: Indices, standards: Array) -> Signature:
    """`standards` are other samples on the original instrument. They lend their variation, of
    which a few transfer samples show too little, but not their mean."""
    channels = np.flatnonzero(~np.isnan(spectra).any(axis=0))
    spectra = spectra[:, channels]
    lent = standards[evenly(np.arange(len(standards)), _MOST_STANDARDS)][:, channels]
    lent = lent[~np.isnan(lent).any(axis=1)]
    lent -= lent.sum(axis=0) / max(len(lent), 1)

    def subspace_of(own: Array) -> Subspace:
        both = np.concatenate([own, own.mean(axis=0) + lent])
        return principal_subspace(both, np.arange(len(both)))

    held_out = [
        _distances(subspace_of(spectra[folds != fold]), spectra[folds == fold])
        for fold in range(count_of(folds))
    ]
    rounding = EPSILON * float(spectra.var(axis=0).sum())
    limits = control_limits(np.concatenate(held_out), floor=rounding)
    return Signature(channels, subspace_of(spectra), limits)


def _distances(subspace: Subspace, spectra: Array) -> Array:
    """The sum of squares outside the subspace, over the channels that each spectrum has."""
    remainders = subspace.remainders(spectra)
    distances = np.vecdot(remainders, remainders)
    for row in np.flatnonzero(np.isnan(spectra).any(axis=1)):
        seen = ~np.isnan(spectra[row])
        basis, centred = subspace.basis[:, seen].T, (spectra[row] - subspace.centre)[seen]
        distances[row] = np.sum((centred - basis @ np.linalg.lstsq(basis, centred)[0]) ** 2)
    return distances
