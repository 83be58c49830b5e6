"""Bagging: the mean of PLS1 models, each fitted to a bootstrap sample."""

import numpy as np

from app.solvers.regression.folds import count_of
from app.solvers.regression.linear_rule import LinearRule
from app.solvers.regression.members import Members
from app.solvers.types import Array, Indices, Progress, no_progress


def fit_bagging(
    spectra: Array,
    response: Array,
    *,
    components: int,
    members: int,
    seed: int,
    units: Indices | None = None,
    progress: Progress = no_progress,
) -> LinearRule:
    """Samples that share one of `units` are drawn together."""
    units = np.arange(len(response)) if units is None else units
    count, random = count_of(units), np.random.default_rng(seed)
    family, sums = Members(spectra, response, components), []
    for start in range(0, members, family.at_once):
        size = min(family.at_once, members - start)
        draws = random.integers(count, size=(size, count)) + count * np.arange(size)[:, None]
        times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(size, count)
        sums.append(family.fit(times_drawn.take(units, axis=1))[0].sum(axis=0))
        progress((start + size) / members)
    (coefficients,), (intercept,) = family.in_channels(np.sum(sums, axis=0)[None] / members)
    return LinearRule(coefficients, float(intercept))
