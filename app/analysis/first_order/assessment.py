"""The error of a whole procedure: every choice is made again without each fold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from app.analysis.first_order.component_search import search_components
from app.analysis.first_order.learning import Examples, Learnt, learn
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.preprocessing.chain import Prepared, fit_chain, learns
from app.errors import InvalidInput
from app.schemas import methods as options
from app.schemas.spectrum_steps import SpectrumStep
from app.solvers.regression.folds import count_of
from app.solvers.types import Array, Progress, part_of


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


def prepare(training: TrainingSet, steps: Sequence[SpectrumStep]) -> Prepared:
    prepared = fit_chain(steps, training.setting, training.spectra)
    if (unusable := np.isnan(prepared.spectra.sum(axis=1))).any():
        step = [s.name for s in steps if s.name != "add_noise"][len(prepared.chain.operations) - 1]
        sample = training.ids[prepared.origins[unusable.argmax()]]
        raise InvalidInput(
            "cannot_preprocess",
            f"'{step}' cannot take sample '{sample}': it "
            "is flat, inverted, or has values at or below zero. Leave the sample or the step out.",
        )
    return prepared


def examples_of(prepared: Prepared, raw: Examples) -> Examples:
    return Examples(
        prepared.spectra,
        raw.references[prepared.origins],
        raw.units[prepared.origins],
        raw.constraint,
    )


def assess(training: TrainingSet, recipe: Recipe, progress: Progress) -> Assessed:
    method, steps = recipe.method, recipe.steps
    prepared = prepare(training, steps)
    everyone = examples_of(prepared, training.examples)
    is_plain = not isinstance(method, options.OneWayPls) or (
        isinstance(method, options.Pls) and not method.selection
    )
    if is_plain and not learns(steps):
        search = search_components(replace(training, spectra=prepared.spectra), method, progress)
        learnt = learn(method, everyone, plain_count=search.components)
        return Assessed(
            steps, prepared, learnt, search.predictions, count_of(training.folds), search.errors
        )
    folds = training.folds if is_plain else training.costly_folds
    training.check_count(method.components, folds, prepared.spectra.shape[1])
    parts, held_out = count_of(folds) + 1, np.empty(len(folds))
    for fold in range(parts - 1):
        out, advance = folds == fold, part_of(progress, fold, parts)
        if learns(steps):
            raw = training.examples.part(~out)
            own = fit_chain(steps, training.setting, raw.spectra)
            inside, outside = examples_of(own, raw), own.chain.apply(training.spectra[out])
            del raw, own
        else:
            inside, outside = everyone.part(~out), prepared.spectra[out]
        estimates = learn(method, inside, advance).predict(outside)
        # A standard that its fold's preprocessing cannot take gets no better than the mean.
        held_out[out] = np.where(np.isnan(estimates), inside.references.mean(), estimates)
        del inside
    learnt = learn(method, everyone, part_of(progress, parts - 1, parts))
    return Assessed(steps, prepared, learnt, held_out, parts - 1)
