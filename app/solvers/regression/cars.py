"""Competitive adaptive reweighted sampling: channels compete by their PLS coefficients."""

from collections.abc import Iterator

import numpy as np

from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.kernels import factored_kernel, gram_of
from app.solvers.regression.subsets import Selection, Subsets, best_subset
from app.solvers.types import Array, Indices, Progress, no_progress, part_of

_SAMPLED = 0.8  # of the samples, in each run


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
    nested = _compete(spectra, response, components, runs, seed, part_of(progress, 0, 2))[::-1]
    subsets = Subsets(
        sizes=np.array([len(each) for each in nested]),
        channels=nested.__getitem__,
        gram_terms=_gram_terms(spectra, nested),
        grams_held=2,
    )
    return best_subset(spectra, response, folds, subsets, components, part_of(progress, 1, 2))


def _compete(
    spectra: Array, response: Array, components: int, runs: int, seed: int, progress: Progress
) -> list[Indices]:
    """Ever smaller sets of channels, from all of them on."""
    (samples, width), random = spectra.shape, np.random.default_rng(seed)
    subsets = [np.arange(width)]
    # A row for each channel, so that the survivors are quick to gather.
    table = np.subtract(spectra.T, spectra.mean(axis=0)[:, None], order="C")
    kernel = factored_kernel(table.T)
    for run, quota in enumerate(np.geomspace(width, min(2, width), runs).round().astype(int)):
        progress(run / runs)
        drawn = np.zeros((1, samples))
        drawn[0, random.permutation(samples)[: round(_SAMPLED * samples)]] = 1
        count = min(components, len(table))
        fits = fit_weighted(kernel, response, drawn, components=count, keep_directions=True)
        merit = np.abs(fits.coefficients()[0])
        if quota < len(merit):
            merit[np.argsort(-merit, kind="stable")[quota:]] = 0
        if (
            merit.any()
            and not (survives := random.multinomial(width, merit / merit.sum()) > 0).all()
        ):
            subsets.append(subsets[-1][survives])
            table = table[survives]
            kernel = factored_kernel(table.T)
    return subsets


def _gram_terms(spectra: Array, nested: list[Indices]) -> Iterator[tuple[Array, Array]]:
    """From the smallest subset up, so that channels are only added and nothing cancels."""
    total, is_in = np.zeros((len(spectra), len(spectra))), np.zeros(spectra.shape[1], dtype=bool)
    for channels in nested:
        added = gram_of(spectra[:, channels[~is_in[channels]]])
        yield total, added
        total += added
        is_in[channels] = True
