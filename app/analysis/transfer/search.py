"""Trying ways to transfer, each judged on transfer samples that it was fitted without."""

from dataclasses import dataclass

import numpy as np

from app.analysis.first_order.analyte_model import AnalyteModel
from app.analysis.transfer.samples import TransferSamples
from app.analysis.transfer.targets import estimates_of
from app.errors import InvalidInput
from app.schemas.transfers import Bias, Pds, SlopeBias, TransferMethod
from app.solvers.regression.folds import count_of
from app.solvers.transfer.pds import Standardisation, fit_standardisations
from app.solvers.transfer.slope_bias import Adjustment, SlopeRule, fit_adjustment
from app.solvers.types import EPSILON, Array, Indices, Mask, Progress

_WINDOWS = (1, 3, 7, 15, 31)
_MOST_COMPONENTS = 4
_WITHIN_NOISE = 1.03  # of the least error


@dataclass(frozen=True)
class Trial:
    method: TransferMethod
    standardisation: Standardisation | None
    adjustments: list[Adjustment]
    """Both are fitted on all the samples."""
    spectra: Array
    """(samples, channels): each as the model gets it while it is left out."""
    predictions: Array
    """(samples, analytes), likewise."""


@dataclass(frozen=True)
class Search:
    models: list[AnalyteModel]
    samples: TransferSamples
    targets: Array
    """(samples, analytes); NaN where there is none."""
    folds: Indices

    def trials(self, method: TransferMethod, progress: Progress) -> list[Trial]:
        """In order of preference. PDS leads, as it keeps Q and T² sensitive."""
        if isinstance(method, Pds):
            return self._by_pds(method, progress)
        if isinstance(method, Bias | SlopeBias):
            return [self._by_line(method)]
        paired = self._by_pds(Pds(), progress) if self.samples.original is not None else []
        return [*paired, self._by_line(Bias()), self._by_line(SlopeBias())]

    def choose(self, trials: list[Trial]) -> tuple[Trial, Array]:
        """The best trial, and each sample's predictions by the trial that the others favour.

        The best trial's own error would be flattered by the choice.
        """
        predictions = np.array([trial.predictions for trial in trials])
        squares = np.nan_to_num((predictions - self.targets) ** 2)
        held_out = np.empty_like(self.targets)
        for rows in self._left_out():
            held_out[rows] = predictions[_first_of_the_best(squares[:, ~rows]), rows]
        return trials[_first_of_the_best(squares)], held_out

    def estimates(self, spectra: Array) -> Array:
        return np.transpose([estimates_of(each, spectra, self.samples.ids) for each in self.models])

    def _left_out(self) -> list[Mask]:
        return [self.folds == fold for fold in range(count_of(self.folds))]

    def _by_line(self, method: Bias | SlopeBias) -> Trial:
        rule: SlopeRule = "never"
        if isinstance(method, SlopeBias):
            rule = "always" if method.force_slope else "if_significant"
        estimates = self.estimates(self.samples.new)
        held_out, adjustments = np.empty_like(estimates), []
        for column, (own, targets) in enumerate(zip(estimates.T, self.targets.T, strict=True)):
            adjustments.append(fit_adjustment(own, targets, rule))
            for rows in self._left_out():
                without = fit_adjustment(own[~rows], targets[~rows], rule)
                held_out[rows, column] = without.apply(own[rows])
        return Trial(method, None, adjustments, self.samples.new, held_out)

    def _by_pds(self, asked: Pds, progress: Progress) -> list[Trial]:
        most = len(self.folds) - int(np.bincount(self.folds).max()) - 1
        if asked.components and asked.components > most:
            raise InvalidInput(
                "too_many_components",
                f"{asked.components} components were asked for, and with one left out the "
                f"transfer samples support at most {most}. Ask for fewer, or add samples.",
            )
        windows = [asked.window] if asked.window else _WINDOWS
        trials = []
        for done, window in enumerate(windows):
            progress(done / len(windows))
            highest = min(asked.components or _MOST_COMPONENTS, window, most)
            if counts := range(asked.components or 1, highest + 1):
                trials += self._of_window(window, counts)
        return sorted(trials, key=lambda trial: getattr(trial.method, "components", 0))

    def _of_window(self, window: int, counts: range) -> list[Trial]:
        new, original = self.samples.new, self.samples.original
        assert original is not None

        def fit(rows: Mask | slice) -> list[Standardisation]:
            fits = fit_standardisations(
                new[rows], original[rows], window=window, components=counts[-1]
            )
            return fits[counts[0] - 1 :]

        held_out = np.empty((len(counts), *new.shape))
        for rows in self._left_out():
            held_out[:, rows] = [each.apply(new[rows]) for each in fit(~rows)]
        unchanged = [Adjustment()] * len(self.models)
        return [
            Trial(Pds(window=window, components=count), whole, unchanged, own, self.estimates(own))
            for count, whole, own in zip(counts, fit(slice(None)), held_out, strict=True)
        ]


def _first_of_the_best(squares: Array) -> int:
    """`squares` is (trials, samples, analytes). A geometric mean gives each analyte one vote."""
    errors = np.sqrt(squares.sum(axis=1))
    scores = np.log(errors + EPSILON * errors.max(axis=0) + np.finfo(float).tiny).mean(axis=1)
    return int(np.argmax(scores <= scores.min() + np.log(_WITHIN_NOISE)))
