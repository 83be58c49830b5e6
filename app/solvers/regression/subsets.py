"""Cross-validation of PLS1 on many subsets of the channels, by whichever way costs least."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.fold_moments import FoldMoments
from app.solvers.regression.folds import count_of
from app.solvers.regression.kernels import Kernel, centring_kernel, stacked_kernel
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


@dataclass(frozen=True)
class Selection:
    channels: Indices
    """Ascending."""
    components: int
    """The count with the least error on those channels."""
    error: float
    """The root mean square error in the folds that chose the subset, and so optimistic."""


_Squares = Callable[[Indices, slice], Array]
"""The held-out sums of squares, (subsets, components), of those subsets in those folds."""
_Way = Callable[[Array, Array, Indices, Subsets, int], Iterator[tuple[Indices, _Squares]]]
"""Yields the positions of some subsets at a time, and how to validate any of them."""


def best_subset(
    spectra: Array,
    response: Array,
    folds: Indices,
    subsets: Subsets,
    components: int,
    progress: Progress,
) -> Selection:
    """Of equal errors, the first subset and the fewest components win. A subset that errs more in
    the first fold than the best did in all is not finished."""
    squares = np.where(np.arange(components) < subsets.sizes[:, None], 0, np.inf)
    way, least = _cheapest_way(spectra, folds, subsets), np.inf
    for block, held_out in way(spectra, response, folds, subsets, components):
        squares[block] += held_out(block, slice(1))
        if len(hopeful := block[squares[block].min(axis=1) <= least]):
            squares[hopeful] += held_out(hopeful, slice(1, None))
            least = min(least, squares[hopeful].min())
        progress((block[-1] + 1) / len(squares))
    at, last = divmod(int(squares.argmin()), components)
    return Selection(subsets.channels(at), last + 1, float(np.sqrt(squares[at, last] / len(folds))))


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
) -> Iterator[tuple[Indices, _Squares]]:
    samples, left_out = len(folds), folds == np.unique(folds)[:, None]
    at_once = min(_CELLS_AT_ONCE // samples**2 + 1, _MOST_AT_ONCE)
    stack = np.empty((at_once, samples, samples))

    def held_out(which: Indices, some: slice) -> Array:
        grams = stack if len(which) == at_once else stack[which % at_once]
        kernel = stacked_kernel(grams, len(left_out[some]))
        return _held_out_squares(kernel, len(which), response, left_out[some], components)

    for start in range(0, len(subsets.sizes), at_once):
        block = np.arange(start, min(start + at_once, len(subsets.sizes)))
        for gram in stack[: len(block)]:
            np.add(*next(subsets.gram_terms), out=gram)
        yield block, held_out


def _by_moments(
    spectra: Array, response: Array, folds: Indices, subsets: Subsets, components: int
) -> Iterator[tuple[Indices, _Squares]]:
    moments, start = FoldMoments(spectra, response, folds), 0

    def held_out(which: Indices, some: slice) -> Array:
        return moments.squared_errors(list(map(subsets.channels, which)), some, components)

    while len(ahead := subsets.sizes[start : start + _MOST_AT_ONCE]):
        cells = np.maximum.accumulate(ahead) ** 2 * np.arange(1, len(ahead) + 1)
        block = start + np.arange(max(np.sum(cells <= _CELLS_AT_ONCE), 1))
        yield block, held_out
        start += len(block)


def _one_by_one(
    spectra: Array, response: Array, folds: Indices, subsets: Subsets, components: int
) -> Iterator[tuple[Indices, _Squares]]:
    left_out = folds == np.unique(folds)[:, None]

    def held_out(which: Indices, some: slice) -> Array:
        kernel = centring_kernel(spectra[:, subsets.channels(which[0])])
        return _held_out_squares(kernel, 1, response, left_out[some], components)

    return ((block, held_out) for block in np.arange(len(subsets.sizes))[:, None])


def _held_out_squares(
    kernel: Kernel, subsets: int, response: Array, left_out: Mask, components: int
) -> Array:
    fits = fit_weighted(kernel, response, np.tile(~left_out, (subsets, 1)), components=components)
    folds, rows = np.nonzero(left_out)
    models = len(left_out) * np.arange(subsets)[:, None] + folds
    errors = fits.predictions(models, rows) - response[rows, None]
    return np.einsum("gsa,gsa->ga", errors, errors)
