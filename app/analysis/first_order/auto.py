"""Choosing preprocessing and a method for one analyte of one-way spectra.

Preprocessing is chosen within each outer fold, by inner folds. Each method is then learnt there
and judged on the outer fold, so those that select wavelengths get no advantage from their luck.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.analysis.first_order.assessment import Assessed, Recipe, assess
from app.analysis.first_order.candidates import Candidate, Steps, candidates, preprocessings
from app.analysis.first_order.examples import Examples, inner_folds
from app.analysis.first_order.learning import MOST_SEARCHED, Learnt, learn
from app.analysis.first_order.preparation import examples_of, prepare
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.preprocessing.chain import Prepared, learns
from app.errors import InvalidInput
from app.schemas.calibration_reports import Contender
from app.schemas.methods import Pls, PlsFamily
from app.solvers.regression.folds import count_of
from app.solvers.regression.nested import nested_errors
from app.solvers.statistics.component_choice import haaland_thomas, root_mean_squares
from app.solvers.statistics.model_choice import is_hopeless, simplest_of_the_best
from app.solvers.types import Array, Progress, part_of

_MOST_SAMPLES = 800  # a larger set is searched on an even part of it
_GAIN = 0.97  # what preprocessing must bring the error down to
_FEWEST_TO_SEARCH = 12


def choose(
    training: TrainingSet, given: Steps | None, progress: Progress
) -> tuple[Assessed, list[Contender]]:
    """The winner, with the held-out estimates of the whole search, and the leaderboard.

    Preprocessing that is `given` is used as it is.
    """
    samples, channels = training.spectra.shape
    options = preprocessings(channels) if given is None else [given]
    if samples < _FEWEST_TO_SEARCH or count_of(training.costly_folds) < 3:
        return assess(training, Recipe(options[0], Pls()), progress), []
    if samples <= _MOST_SAMPLES and not learns(options[0]):
        return _search(training, options, progress)
    found, board = _search(training.thinned(_MOST_SAMPLES), options, part_of(progress, 0, 2))
    method = next(each.method for each in board if each.chosen)
    return assess(training, Recipe(found.steps, method), part_of(progress, 1, 2)), board


@dataclass(frozen=True)
class _Screening:
    """Arrays are by option and outer fold; the last fold leaves nothing out."""

    options: list[Steps]
    errors: Array
    counts: Array

    def option(self, candidate: Candidate, fold: int) -> int:
        if candidate.preprocessing is not None:
            return candidate.preprocessing
        lowest = int(self.errors[:, fold].argmin())
        return lowest if self.errors[lowest, fold] < _GAIN * self.errors[0, fold] else 0

    def usual_option(self, candidate: Candidate) -> int:
        """For the final model, which must be one that the folds have tried."""
        chosen = [self.option(candidate, fold) for fold in range(self.errors.shape[1])]
        return int(np.bincount(chosen).argmax())


def _screen(training: TrainingSet, options: Sequence[Steps], progress: Progress) -> _Screening:
    outer, references = training.costly_folds, training.references
    inside = outer != np.arange(count_of(outer) + 1)[:, None]
    inner = np.full(inside.shape, -1)
    for labels, rows in zip(inner, inside, strict=True):
        labels[rows] = inner_folds(training.units[rows], references[rows])
    usable, errors, counts = [], [], []
    for at, steps in enumerate(options):
        progress(at / len(options))
        try:
            spectra = prepare(training, steps).spectra[: len(references)]
        except InvalidInput:
            if not at:
                raise
            continue
        curves = nested_errors(spectra, references, inner, components=MOST_SEARCHED)
        chosen = [haaland_thomas(curve, samples=len(references)) for curve in curves]
        usable.append(steps)
        errors.append(curves.min(axis=1))
        counts.append(chosen)
    return _Screening(usable, np.array(errors), np.array(counts))


def _search(
    training: TrainingSet, options: Sequence[Steps], progress: Progress
) -> tuple[Assessed, list[Contender]]:
    screening = _screen(training, options, part_of(progress, 0, 4))
    outer, references = training.costly_folds, training.references
    folds = count_of(outer)
    field = candidates(len(references), training.spectra.shape[1], screening.options)
    handicaps = np.array([[each.handicap] for each in field])

    @lru_cache(maxsize=4)
    def prepared(option: int) -> tuple[Prepared, Examples]:
        found = prepare(training, screening.options[option])
        return found, examples_of(found, training)

    @lru_cache(maxsize=len(field))
    def without(fold: int, method: PlsFamily, option: int) -> Learnt:
        found, examples = prepared(option)
        inside = examples.part((outer != fold)[found.origins])
        return learn(method, inside, plain_count=int(screening.counts[option, fold]))

    errors, running = np.full((len(field), len(references)), np.nan), list(range(len(field)))
    for fold in range(folds):
        rows = np.flatnonzero(outer == fold)
        for at in running:
            progress(0.25 + 0.7 * (fold + at / len(field)) / folds)
            option = screening.option(field[at], fold)
            estimates = without(fold, field[at].method, option).predict(
                prepared(option)[0].spectra[rows]
            )
            errors[at, rows] = estimates - references[rows]
        lost = is_hopeless((errors * handicaps)[running][:, outer <= fold])
        running = [at for at, out in zip(running, lost, strict=True) if not (out and at)]

    def best(rows: Array) -> int:
        return running[simplest_of_the_best((errors * handicaps)[running][:, rows])]

    # The choice of method is part of the search, so each fold takes the other folds' winner.
    winners = np.array([best(outer != fold) for fold in range(folds)])[outer]
    held_out = references + errors[winners, np.arange(len(references))]
    winner = best(outer >= 0)
    board = [
        Contender(
            analyte=training.analyte,
            method=candidate.method,
            preprocessing=screening.options[screening.usual_option(candidate)],
            searches_preprocessing=candidate.preprocessing is None,
            rmsecv=float(root_mean_squares(own[~np.isnan(own)])),
            finished=at in running,
            chosen=at == winner,
        )
        for at, (candidate, own) in enumerate(zip(field, errors, strict=True))
    ]
    board.sort(key=lambda each: (not each.finished, each.rmsecv))
    option = screening.usual_option(field[winner])
    learnt = without(folds, field[winner].method, option)
    return Assessed(screening.options[option], prepared(option)[0], learnt, held_out, folds), board
