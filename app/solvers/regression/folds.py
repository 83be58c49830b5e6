"""Dealing samples into validation folds, so that no sample is judged by its own twin."""

import hashlib
import heapq
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from app.solvers.types import Array, Indices

_LARGEST_TIE = 0.2  # of the samples; a commoner value is a level of the design, such as zero


def independent_units(spectra: Array, groups: Sequence[Hashable | None]) -> Indices:
    """Numbers the samples from 0, alike where they share a group or an identical spectrum.

    `spectra` is (samples, ...). The result, taken as folds, is leave-one-out.
    """
    return _link(len(spectra), groups, map(fingerprint, spectra))


def join_ties(units: Indices, references: Array) -> Indices:
    """Joins units that share a reference value, as replicates that nobody declared do."""
    _, value, repeats = np.unique(references, return_inverse=True, return_counts=True)
    is_rare = repeats <= _LARGEST_TIE * len(references)
    ties = [each if is_rare[each] else None for each in value.tolist()]
    return _link(len(units), units.tolist(), ties)


def deal_folds(units: Indices, count: int, *, order_by: Array | None = None) -> Indices:
    """Each sample's fold, from 0. With `count` units or fewer, each unit is a fold.

    Units go to the emptiest fold: the largest first, and then by their mean of `order_by`, so
    that every fold spans its range.
    """
    sizes = np.bincount(units)
    rank = np.arange(len(sizes)) if order_by is None else np.bincount(units, order_by) / sizes
    emptiest = [(0, fold) for fold in range(min(count, len(sizes)))]
    fold_of_unit = np.empty(len(sizes), dtype=np.intp)
    for unit in np.lexsort((rank, -sizes)):
        filled, fold = emptiest[0]
        fold_of_unit[unit] = fold
        heapq.heapreplace(emptiest, (filled + int(sizes[unit]), fold))
    return fold_of_unit[units]


def count_of(labels: Indices) -> int:
    """How many folds or units there are."""
    return int(labels.max()) + 1


def fingerprint(spectrum: Array) -> bytes:
    # NaN and zero each have more than one pattern of bits.
    canonical = np.where(np.isnan(spectrum), np.inf, spectrum + 0.0)
    return hashlib.sha256(canonical.tobytes()).digest()


def _link(samples: int, *labellings: Iterable[Hashable | None]) -> Indices:
    """The connected sets of samples, where any shared label but None connects two."""
    parent = list(range(samples))

    def root(sample: int) -> int:
        while parent[sample] != sample:
            parent[sample] = parent[parent[sample]]
            sample = parent[sample]
        return sample

    for labels in labellings:
        first: dict[Hashable, int] = {}
        for sample, label in enumerate(labels):
            if label is not None:
                parent[root(sample)] = root(first.setdefault(label, sample))
    return np.unique([root(sample) for sample in range(samples)], return_inverse=True)[1]
