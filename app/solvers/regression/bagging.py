"""Bagging: the mean of PLS1 models, each fitted to a bootstrap sample."""

import numpy as np

from app.solvers.regression.folds import count_of
from app.solvers.regression.latent_model import fit_models
from app.solvers.regression.linear_rule import LinearRule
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
    count = count_of(units)
    random = np.random.default_rng(seed)
    coefficients, intercept = np.zeros(spectra.shape[1]), 0.0
    for start in range(0, members, 50):
        size = min(50, members - start)
        weights = random.multinomial(count, np.full(count, 1 / count), size)[:, units]
        for model in fit_models(spectra, response, weights, components=components):
            own = model.response_loadings @ model.rotations
            coefficients += own
            intercept += model.response_mean - float(model.centre @ own)
        progress((start + size) / members)
    return LinearRule(coefficients / members, intercept / members)
