"""Held-out PLS1 predictions for every component count, for data of any shape."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.solvers.regression.downdating import moments_of, predict_left_out
from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.fold_moments import FoldMoments
from app.solvers.regression.folds import count_of
from app.solvers.regression.kernels import (
    Constraint,
    Kernel,
    centring_kernel,
    gram_kernel,
    unconstrained,
)
from app.solvers.types import Array, Indices, Progress, no_progress

_FOLDS_AT_ONCE = 48  # enough for fast matrix products, few enough to stay in the cache
_ROWS_AT_ONCE = 512
_MOST_FOLD_CELLS = 2**21  # up to here, every fold may have a covariance matrix of its own

_Block = tuple[Indices, Indices, Array, Indices]
"""Some folds, their samples, those samples' predictions, and the folds' component counts."""


@dataclass(frozen=True)
class CrossValidation:
    predictions: Array
    """(samples, components). A fold that runs out of components repeats its last estimate."""
    counts: Indices
    """(folds,): how many components each fold's model could give."""


def cross_validate(
    spectra: Array,
    response: Array,
    folds: Indices,
    *,
    components: int,
    constraint: Constraint = unconstrained,
    progress: Progress = no_progress,
) -> CrossValidation:
    """`spectra` is (samples, channels), and `folds` numbers each sample's fold from 0."""
    samples, channels = spectra.shape
    if constraint is not unconstrained:
        kernel = centring_kernel(spectra, constraint)
        blocks = _kernel_blocks(kernel, response, folds, components)
    elif samples <= channels:
        blocks = _kernel_blocks(gram_kernel(spectra), response, folds, components)
    elif count_of(folds) * channels**2 <= min(spectra.size, _MOST_FOLD_CELLS):
        whole = FoldMoments(spectra, response, folds).predict(components)
        progress(1)
        return CrossValidation(*whole)
    else:
        blocks = _tall_blocks(spectra, response, folds, components)
    predictions = np.empty((samples, components))
    counts = np.empty(count_of(folds), dtype=np.intp)
    done = 0
    for block, rows, estimates, found in blocks:
        predictions[rows], counts[block] = estimates, found
        done += rows.size
        progress(done / samples)
    return CrossValidation(predictions, counts)


def _kernel_blocks(
    kernel: Kernel, response: Array, folds: Indices, components: int
) -> Iterator[_Block]:
    for block in _split(np.arange(count_of(folds)), _FOLDS_AT_ONCE):
        left_out = folds == block[:, None]
        fits = fit_weighted(kernel, response, ~left_out, components=components)
        models, rows = np.nonzero(left_out)
        yield block, rows, fits.predictions(models, rows), fits.counts


def _tall_blocks(
    spectra: Array, response: Array, folds: Indices, components: int
) -> Iterator[_Block]:
    moments = moments_of(spectra, response)
    sizes = np.bincount(folds)
    by_fold, starts = np.argsort(folds, kind="stable"), sizes.cumsum() - sizes
    for size in np.unique(sizes):
        at_once = int(np.clip(_ROWS_AT_ONCE // size, 1, _FOLDS_AT_ONCE))
        for block in _split(np.flatnonzero(sizes == size), at_once):
            rows = by_fold[starts[block, None] + np.arange(size)]
            yield block, rows, *predict_left_out(moments, rows, components=components)


def _split(folds: Indices, at_once: int) -> list[Indices]:
    return [folds[start : start + at_once] for start in range(0, len(folds), at_once)]
