"""Settling the number of PLS components by cross-validation."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from app.analysis.first_order.learning import MOST_SEARCHED
from app.analysis.first_order.training_set import TrainingSet
from app.schemas.methods import PlsFamily
from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.folds import count_of
from app.solvers.regression.subspace import evenly
from app.solvers.statistics.component_choice import choose_count, root_mean_squares
from app.solvers.types import EPSILON, Array, Indices, Progress


@dataclass(frozen=True)
class ComponentSearch:
    components: int
    errors: Array
    """The root mean square error of cross-validation with 1, 2, ... components."""
    predictions: Array
    """Of each standard while it was left out."""


def search_components(
    training: TrainingSet, method: PlsFamily, progress: Progress
) -> ComponentSearch:
    spectra, references, folds = training.spectra, training.references, training.folds
    most = training.check_count(method.components, folds, spectra.shape[1])
    tried = method.components or min(most, MOST_SEARCHED)
    validated = cross_validate(
        spectra,
        references,
        folds,
        components=tried,
        constraint=training.constraint,
        progress=progress,
    )
    if (found := int(validated.counts.min())) < tried:
        # A fold also stops once its references are fitted exactly, which is no limit on the rest.
        rank = max(_rank(spectra, np.flatnonzero(folds != validated.counts.argmin()), tried), found)
        training.check_count(method.components, folds, rank)
        tried = method.components or min(rank, max(int(validated.counts.max()), 1))
    misses = validated.predictions[:, :tried] - references[:, None]
    errors = root_mean_squares(misses)
    if method.components:
        return ComponentSearch(method.components, errors, validated.predictions[:, -1])
    choose = partial(choose_count, samples=training.independent, rule=method.component_rule)
    # Each fold is read at the count that the other folds' errors choose.
    by_fold = np.zeros((count_of(folds), tried))
    np.add.at(by_fold, folds, misses**2)
    others = np.sqrt(np.maximum(by_fold.sum(axis=0) - by_fold, 0))
    counts = np.array([choose(each) for each in others])[folds]
    held_out = validated.predictions[np.arange(len(folds)), counts - 1]
    return ComponentSearch(choose(errors), errors, held_out)


def _rank(spectra: Array, rows: Indices, enough: int) -> int:
    """Of those rows, or any figure from `enough` up to it. A few rows mostly show that much."""
    for part in (evenly(rows, 4 * enough), rows):
        table = spectra[part]
        # Rounding error goes with the size of the values, not with that of their differences.
        noise = EPSILON * max(table.shape) * np.linalg.norm(table)
        table -= table[0].copy()
        if (rank := int(np.linalg.matrix_rank(table, tol=noise))) >= enough:
            break
    return rank
