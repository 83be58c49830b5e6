"""Merging neighbours along an axis that is sampled far more finely than its signal varies.

That keeps a multilinear array multilinear, and spares most of the work on it.
"""

from dataclasses import replace

import numpy as np

from app.solvers.multiway.noise import slow_waves
from app.solvers.second_order.reference import Reference
from app.solvers.types import Array

_FEWEST_BINS = 128
_BINS_PER_WAVE = 6
_MOST_LOST = 0.1  # of a sample's cells, as a bin with a missing cell is missing


def binned(reference: Reference, unknowns: Array) -> tuple[Reference, Array]:
    shape = unknowns.shape[1:]
    if max(shape) < 2 * _FEWEST_BINS:
        return reference, unknowns
    for way, waves in enumerate(slow_waves(reference.samples[0])):
        if not waves or (width := shape[way] // max(_FEWEST_BINS, _BINS_PER_WAVE * waves)) < 2:
            continue
        samples, merged = (_merged(each, way + 1, width) for each in (reference.samples, unknowns))
        if max(_lost(reference.samples, samples), _lost(unknowns, merged)) <= _MOST_LOST:
            profiles = list(reference.profiles)
            profiles[way] = _merged(profiles[way], 0, width)
            reference, unknowns = replace(reference, samples=samples, profiles=profiles), merged
    return reference, unknowns


def _merged(values: Array, axis: int, width: int) -> Array:
    """Scaled so that white noise keeps its size. Points that fill no bin are left out."""
    along = np.moveaxis(values, axis, -1)
    bins = along[..., : along.shape[-1] // width * width].reshape(*along.shape[:-1], -1, width)
    return np.ascontiguousarray(np.moveaxis(bins.sum(axis=-1) / np.sqrt(width), -1, axis))


def _lost(before: Array, after: Array) -> float:
    seen = [(~np.isnan(each)).reshape(len(each), -1).mean(axis=1) for each in (before, after)]
    return float((1 - seen[1] / seen[0]).max())
