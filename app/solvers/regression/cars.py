"""Competitive adaptive reweighted sampling: channels compete by their PLS coefficients."""

import numpy as np

from app.solvers.regression.latent_model import fit_model
from app.solvers.regression.selection import Selection
from app.solvers.regression.subsets import best_subset
from app.solvers.types import Array, Indices, Progress, no_progress


def select_cars(
    spectra: Array,
    response: Array,
    folds: Indices,
    *,
    components: int,
    runs: int = 50,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Selection:
    samples, width = spectra.shape
    random = np.random.default_rng(seed)
    subsets = [np.arange(width)]
    for quota in np.geomspace(width, min(2, width), runs).round().astype(int):
        channels = subsets[-1]
        rows = random.permutation(samples)[: round(0.8 * samples)]
        model = fit_model(spectra[np.ix_(rows, channels)], response[rows], components=components)
        merit = np.abs(model.response_loadings @ model.rotations)
        merit[np.argsort(-merit, kind="stable")[quota:]] = 0
        if merit.any():
            survivors = channels[random.multinomial(width, merit / merit.sum()) > 0]
            if len(survivors) < len(channels):
                subsets.append(survivors)
    return best_subset(spectra, response, folds, subsets[::-1], components, progress)
