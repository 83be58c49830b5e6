"""Short digests by which a model knows the samples that it was fitted on."""

import hashlib

import numpy as np

from app.schemas.spectra_set import SpectraSet
from app.solvers.regression.folds import fingerprint
from app.solvers.types import Array, Mask


def marks_of(spectra: SpectraSet) -> Array:
    """(samples, 2): a mark of each spectrum, and one of the sample's id with its known values.

    The second finds a standard that was measured again. An id alone would not do, as many labs
    number each run from 1.
    """
    digests = []
    for sample, values in zip(spectra.header.samples, spectra.values, strict=True):
        known = sorted(each for each in sample.concentrations.items() if each[1] is not None)
        named = hashlib.sha256(repr((sample.id, known)).encode()).digest()
        digests += [fingerprint(values)[:8], named[:8]]
    return np.frombuffer(b"".join(digests), dtype="<u8").reshape(-1, 2)


def is_marked(spectra: SpectraSet, marks: Array) -> Mask:
    return np.asarray(np.isin(marks_of(spectra), marks).any(axis=1))
