"""Synergy interval PLS: the best combination of a few stretches of the spectrum."""

from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

import numpy as np

from app.solvers.regression.kernels import gram_of
from app.solvers.regression.subsets import Selection, Subsets, best_subset
from app.solvers.types import Array, Indices, Progress, no_progress


def select_intervals(
    spectra: Array,
    response: Array,
    folds: Indices,
    *,
    components: int,
    intervals: int = 20,
    sizes: Sequence[int] = (2, 3, 4),
    progress: Progress = no_progress,
) -> Selection:
    parts = np.array_split(np.arange(spectra.shape[1]), min(intervals, spectra.shape[1]))
    chosen = [
        combination
        for size in sorted({min(size, len(parts)) for size in sizes})
        for combination in combinations(range(len(parts)), size)
    ]
    widths = [len(part) for part in parts]
    subsets = Subsets(
        sizes=np.array([sum(widths[at] for at in each) for each in chosen]),
        channels=lambda position: np.concatenate([parts[at] for at in chosen[position]]),
        gram_terms=_gram_terms(spectra, parts, chosen),
        grams_held=len(parts),
    )
    return best_subset(spectra, response, folds, subsets, components, progress)


def _gram_terms(
    spectra: Array, parts: list[Indices], chosen: list[tuple[int, ...]]
) -> Iterator[tuple[Array, Array]]:
    """Combinations in a row mostly differ in their last interval alone, and share the rest."""
    grams = [gram_of(spectra[:, part]) for part in parts]
    for shared, alike in groupby(chosen, key=lambda each: each[:-1]):
        total = sum((grams[at] for at in shared), np.zeros_like(grams[0]))
        yield from ((total, grams[each[-1]]) for each in alike)
