"""Cross-validation of PLS1 on many subsets of the channels, by whichever way costs least."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.fold_moments import FoldMoments
from app.solvers.regression.folds import count_of
from app.solvers.regression.kernels import stacked_kernel
from app.solvers.regression.selection import Selection
from app.solvers.types import Array, Indices, Mask, Progress

_CELLS_AT_ONCE = 2**19
_MOST_AT_ONCE = 64
_SPARE_CELLS = 2**25  # for tables that the subsets share; or as many as the spectra have


@dataclass(frozen=True)
class Subsets:
    """Given by recipe, as there may be too many to hold."""

    sizes: Indices
    channels: Callable[[int], Indices]
    """Of the subset at that position, ascending."""
    gram_terms: Iterator[tuple[Array, Array]]
    """For each subset in turn, two matrices that add up to its X X'."""
    grams_held: int
    """How many such matrices that keeps in memory."""


def best_subset(
    spectra: Array,
    response: Array,
    folds: Indices,
    subsets: Subsets,
    components: int,
    progress: Progress,
) -> Selection:
    """Of equal errors, the first subset and the fewest components win."""
    squares, done = np.empty((len(subsets.sizes), components)), 0
    way = _cheapest_way(spectra, folds, subsets)
    for block in way(spectra, response, folds, subsets, components):
        squares[done : done + len(block)] = block
        done += len(block)
        progress(done / len(squares))
    squares[np.arange(components) >= subsets.sizes[:, None]] = np.inf
    at, last = divmod(int(squares.argmin()), components)
    return Selection(subsets.channels(at), last + 1, float(np.sqrt(squares[at, last] / len(folds))))


_Way = Callable[[Array, Array, Indices, Subsets, int], Iterator[Array]]
"""Yields the held-out sums of squares, (some subsets, components), in the subsets' order."""


def _cheapest_way(spectra: Array, folds: Indices, subsets: Subsets) -> _Way:
    (samples, channels), count = spectra.shape, count_of(folds)
    # The cells that each way holds, and those that it multiplies by for a subset.
    ways: list[tuple[int, float, _Way]] = [
        (subsets.grams_held * samples**2, samples**2, _by_grams),
        (count * channels**2, count * float(np.mean(subsets.sizes**2)), _by_moments),
    ]
    fitting = [way for way in ways if way[0] <= max(_SPARE_CELLS, spectra.size)]
    return min(fitting, key=lambda way: way[1])[2] if fitting else _one_by_one


def _by_grams(
    spectra: Array, response: Array, folds: Indices, subsets: Subsets, components: int
) -> Iterator[Array]:
    """A subset that errs more in the first fold than the best did in all is not finished."""
    samples, least = len(folds), np.inf
    at_once = min(_CELLS_AT_ONCE // samples**2 + 1, _MOST_AT_ONCE)
    stack, left_out = np.empty((at_once, samples, samples)), folds == np.unique(folds)[:, None]
    for start in range(0, len(subsets.sizes), at_once):
        sizes = subsets.sizes[start : start + at_once]
        grams = stack[: len(sizes)]
        for gram in grams:
            np.add(*next(subsets.gram_terms), out=gram)
        squares = _held_out_squares(grams, response, left_out[:1], components)
        hopeful = squares.min(axis=1) <= least
        squares[~hopeful] = np.inf
        if hopeful.any():
            squares[hopeful] += _held_out_squares(
                grams[hopeful], response, left_out[1:], components
            )
        least = squares[sizes >= components].min(initial=least)
        yield squares


def _held_out_squares(grams: Array, response: Array, left_out: Mask, components: int) -> Array:
    kernel, weights = stacked_kernel(grams, len(left_out)), np.tile(~left_out, (len(grams), 1))
    fits = fit_weighted(kernel, response, weights, components=components)
    folds, rows = np.nonzero(left_out)
    models = len(left_out) * np.arange(len(grams))[:, None] + folds
    errors = fits.predictions(models, rows) - response[rows, None]
    return np.einsum("gsa,gsa->ga", errors, errors)


def _by_moments(
    spectra: Array, response: Array, folds: Indices, subsets: Subsets, components: int
) -> Iterator[Array]:
    moments, start = FoldMoments(spectra, response, folds), 0
    while len(ahead := subsets.sizes[start : start + _MOST_AT_ONCE]):
        cells = count_of(folds) * np.maximum.accumulate(ahead) ** 2 * np.arange(1, len(ahead) + 1)
        block = range(start, start + max(int(np.sum(cells <= _CELLS_AT_ONCE)), 1))
        yield moments.squared_errors([subsets.channels(at) for at in block], components)
        start = block.stop


def _one_by_one(
    spectra: Array, response: Array, folds: Indices, subsets: Subsets, components: int
) -> Iterator[Array]:
    for at in range(len(subsets.sizes)):
        own = spectra[:, subsets.channels(at)]
        found = cross_validate(own, response, folds, components=components)
        yield np.sum((found.predictions - response[:, None]) ** 2, axis=0, keepdims=True)
