"""The error of a whole procedure: every choice is made again without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.analysis.first_order.component_search import search_components
from app.analysis.first_order.learning import Learnt, learn
from app.analysis.first_order.preparation import examples_of, prepare
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.preprocessing.chain import Prepared, learns
from app.schemas import methods as options
from app.schemas.spectrum_steps import SpectrumStep
from app.solvers.regression.folds import count_of
from app.solvers.types import Array, Mask, Progress, part_of

# A mean of more members has the same bias and hardly less variance, so this errs a little high.
_MOST_VALIDATED_MEMBERS = 100


@dataclass(frozen=True)
class Recipe:
    steps: Sequence[SpectrumStep]
    method: options.PlsFamily


@dataclass(frozen=True)
class Assessed:
    """A recipe learnt on all the standards, and what validation says of it."""

    steps: Sequence[SpectrumStep]
    prepared: Prepared
    learnt: Learnt
    held_out: Array
    """Each standard's estimate while it was left out."""
    folds: int
    errors_by_components: Array | None = None


def assess(training: TrainingSet, recipe: Recipe, progress: Progress) -> Assessed:
    method, steps = recipe.method, recipe.steps
    prepared = prepare(training, steps)
    is_plain = not isinstance(method, options.OneWayPls) or (
        isinstance(method, options.Pls) and not method.selection
    )
    if is_plain and not learns(steps):
        search = search_components(replace(training, spectra=prepared.spectra), method, progress)
        learnt = learn(method, examples_of(prepared, training), plain_count=search.components)
        return Assessed(
            steps, prepared, learnt, search.predictions, count_of(training.folds), search.errors
        )
    folds = training.folds if is_plain else training.costly_folds
    training.check_count(method.components, folds, len(prepared.axis))
    del prepared  # each fold needs the room for its own
    count, held_out = count_of(folds), np.empty(len(folds))
    for fold in range(count):
        out = folds == fold
        held_out[out] = _predict_left_out(training, recipe, out, part_of(progress, fold, count + 1))
    prepared = prepare(training, steps)
    learnt = learn(method, examples_of(prepared, training), part_of(progress, count, count + 1))
    return Assessed(steps, prepared, learnt, held_out, count)


def _predict_left_out(
    training: TrainingSet, recipe: Recipe, out: Mask, progress: Progress
) -> Array:
    method = recipe.method
    if isinstance(method, options.BaggingPls):
        method = method.model_copy(update={"members": min(method.members, _MOST_VALIDATED_MEMBERS)})
    prepared = prepare(training, recipe.steps, np.flatnonzero(~out))
    learnt, chain = learn(method, examples_of(prepared, training), progress), prepared.chain
    del prepared
    estimates = learnt.predict(chain.apply(training.spectra[out]))
    # A standard that its fold's preprocessing cannot take gets no better than the mean.
    return np.where(np.isnan(estimates), training.references[~out].mean(), estimates)
