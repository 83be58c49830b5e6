"""Choosing preprocessing and a method for one analyte of one-way spectra.

Preprocessing is chosen within each outer fold, by inner folds. Each method is then learnt there
and judged on the outer fold, so those that select wavelengths get no advantage from their luck.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from app.analysis.first_order import candidates
from app.analysis.first_order.assessment import Assessed, Recipe, assess, examples_of, prepare
from app.analysis.first_order.learning import MOST_SEARCHED, Examples, inner_folds, learn
from app.analysis.first_order.training_set import TrainingSet
from app.analysis.preprocessing.chain import Prepared, learns
from app.errors import InvalidInput
from app.schemas.calibration_reports import Contender
from app.schemas.spectrum_steps import SpectrumStep
from app.solvers.regression.folds import count_of
from app.solvers.regression.nested import nested_errors
from app.solvers.statistics.component_choice import choose_count, root_mean_squares
from app.solvers.statistics.model_choice import is_hopeless, simplest_of_the_best
from app.solvers.types import Array, Progress, part_of

_MOST_SAMPLES = 800  # a larger set is searched on an even part of it
_GAIN = 0.97  # what preprocessing must bring the error down to
_FEWEST_TO_SEARCH = 12

Steps = Sequence[SpectrumStep]


def choose(
    training: TrainingSet, given: Steps | None, progress: Progress
) -> tuple[Assessed, list[Contender]]:
    """The winner, with the held-out estimates of the whole search, and the leaderboard.

    Preprocessing that is `given` is used as it is.
    """
    samples, channels = training.spectra.shape
    options = candidates.preprocessings(channels) if given is None else [given]
    if samples < _FEWEST_TO_SEARCH or count_of(training.costly_folds) < 3:
        return assess(training, Recipe(options[0], candidates.methods(0, 0)[0][0]), progress), []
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

    def best(self, fold: int) -> int:
        lowest = int(self.errors[:, fold].argmin())
        return lowest if self.errors[lowest, fold] < _GAIN * self.errors[0, fold] else 0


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
        chosen = [
            choose_count(curve, samples=len(references), rule="haaland_thomas") for curve in curves
        ]
        usable.append(steps)
        errors.append(curves.min(axis=1))
        counts.append(chosen)
    return _Screening(usable, np.array(errors), np.array(counts))


def _search(
    training: TrainingSet, options: Sequence[Steps], progress: Progress
) -> tuple[Assessed, list[Contender]]:
    screening = _screen(training, options, part_of(progress, 0, 4))
    outer, references = training.costly_folds, training.references
    folds, methods = count_of(outer), candidates.methods(*training.spectra.shape)
    if len(screening.options) == 1:
        methods = [(method, False) for method in dict.fromkeys(method for method, _ in methods)]

    @lru_cache(maxsize=3)
    def prepared(option: int) -> tuple[Prepared, Examples]:
        found = prepare(training, screening.options[option])
        return found, examples_of(found, training.examples)

    estimates, running = np.full((len(methods), len(references)), np.nan), list(range(len(methods)))
    for fold in range(folds):
        out, done = outer == fold, {}
        for at in running:
            progress(0.25 + 0.7 * (fold + at / len(methods)) / folds)
            method, option = methods[at][0], screening.best(fold) * methods[at][1]
            if (method, option) not in done:
                found, examples = prepared(option)
                count = int(screening.counts[option, fold])
                learnt = learn(method, examples.part(~out[found.origins]), plain_count=count)
                done[method, option] = learnt.predict(found.spectra[: len(out)][out])
            estimates[at, out] = done[method, option]
        so_far = (estimates - references)[running][:, outer <= fold]
        running = [
            at for at, lost in zip(running, is_hopeless(so_far), strict=True) if at < 2 or not lost
        ]

    errors = estimates[running] - references
    held_out = np.empty(len(references))
    for fold in range(folds):
        out = outer == fold
        held_out[out] = estimates[running[simplest_of_the_best(errors[:, ~out])], out]
    winner = running[simplest_of_the_best(errors)]
    option = screening.best(folds) * methods[winner][1]
    found, examples = prepared(option)
    learnt = learn(methods[winner][0], examples, plain_count=int(screening.counts[option, folds]))
    board = [
        Contender(
            analyte=training.analyte,
            method=method,
            preprocessing=screening.options[screening.best(folds) * searched],
            rmsecv=float(root_mean_squares((own - references)[~np.isnan(own)])),
            finished=at in running,
            chosen=at == winner,
        )
        for at, ((method, searched), own) in enumerate(zip(methods, estimates, strict=True))
    ]
    board.sort(key=lambda each: (not each.finished, each.rmsecv))
    return Assessed(screening.options[option], found, learnt, held_out, folds), board
