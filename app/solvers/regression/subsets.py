"""Cross-validation of PLS1 on many subsets of the channels."""

from collections.abc import Sequence

import numpy as np

from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.selection import Selection
from app.solvers.types import Array, Indices, Progress


def best_subset(
    spectra: Array,
    response: Array,
    folds: Indices,
    subsets: Sequence[Indices],
    components: int,
    progress: Progress,
) -> Selection:
    found = []
    for channels in subsets:
        result = cross_validate(spectra[:, channels], response, folds, components=components)
        errors = np.sqrt(((result.predictions - response[:, None]) ** 2).mean(axis=0))
        found.append(Selection(channels, int(errors.argmin()) + 1, float(errors.min())))
        progress(len(found) / len(subsets))
    return min(found, key=lambda each: each.error)
