"""Settling the number of PLS components by cross-validation."""

from dataclasses import dataclass

import numpy as np

from app.analysis.first_order.training_set import TrainingSet
from app.errors import InvalidInput
from app.schemas.methods import PlsFamily
from app.solvers.regression.cross_validation import cross_validate
from app.solvers.statistics.component_choice import haaland_thomas
from app.solvers.types import Array, Progress

_MOST_SEARCHED = 30


@dataclass(frozen=True)
class ComponentSearch:
    components: int
    errors: Array
    """The root mean square error of cross-validation with 1, 2, ... components."""
    predictions: Array
    """Of each standard while it was left out, with the chosen count."""

    @property
    def error(self) -> float:
        return float(self.errors[self.components - 1])


def search_components(
    training: TrainingSet, method: PlsFamily, progress: Progress
) -> ComponentSearch:
    spectra, references, folds = training.spectra, training.references, training.folds
    smallest_training = len(folds) - int(np.bincount(folds).max())
    most = min(smallest_training - 1, spectra.shape[1])
    _check_count(training, method.components, most)
    tried = method.components or min(most, _MOST_SEARCHED)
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
        rank = _rank(spectra[folds != validated.counts.argmin()], at_least=found)
        _check_count(training, method.components, rank)
        tried = method.components or min(rank, max(int(validated.counts.max()), 1))
    errors = np.sqrt(np.mean((validated.predictions[:, :tried] - references[:, None]) ** 2, axis=0))
    if method.components:
        chosen = method.components
    elif method.component_rule == "minimum":
        chosen = int(errors.argmin()) + 1
    else:
        chosen = haaland_thomas(errors, samples=training.independent)
    return ComponentSearch(chosen, errors, validated.predictions[:, chosen - 1])


def _rank(spectra: Array, *, at_least: int) -> int:
    # Rounding error goes with the size of the values, not with that of their differences.
    noise = np.finfo(float).eps * max(spectra.shape) * np.linalg.norm(spectra)
    return max(int(np.linalg.matrix_rank(spectra - spectra[0], tol=noise)), at_least)


def _check_count(training: TrainingSet, asked: int | None, most: int) -> None:
    if most < 1:
        raise InvalidInput(
            "too_few_standards",
            f"With one fold left out, the standards of '{training.analyte}' have no two spectra "
            "that differ. Add standards, or use more folds or smaller groups.",
        )
    if asked and asked > most:
        raise InvalidInput(
            "too_many_components",
            f"{asked} components were asked for, and with one fold left out the "
            f"{len(training.ids)} standards of '{training.analyte}' support at most {most}. Ask "
            "for fewer, or leave `components` out to have it chosen.",
        )
