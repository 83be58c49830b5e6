"""Synergy interval PLS: the best combination of a few stretches of the spectrum."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from app.solvers.regression.selection import Selection
from app.solvers.regression.subsets import best_subset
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
    subsets = [
        np.concatenate(chosen)
        for size in sorted({min(size, len(parts)) for size in sizes})
        for chosen in combinations(parts, size)
    ]
    return best_subset(spectra, response, folds, subsets, components, progress)
