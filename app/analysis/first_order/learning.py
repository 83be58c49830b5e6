"""One method of the PLS family, learnt on preprocessed spectra with all the choices it makes."""

from dataclasses import dataclass, replace

import numpy as np

from app.analysis.first_order.examples import (
    Examples,
    most_components,
)
from app.errors import InvalidInput
from app.schemas import methods as options
from app.solvers.regression.bagging import fit_bagging
from app.solvers.regression.boosting import Boosted, fit_boosting
from app.solvers.regression.cars import select_cars
from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.folds import count_of
from app.solvers.regression.intervals import select_intervals
from app.solvers.regression.latent_model import fit_model
from app.solvers.regression.linear_rule import LinearRule
from app.solvers.regression.local import LocalModel, build_library
from app.solvers.regression.subspace import evenly
from app.solvers.statistics.component_choice import choose_count, root_mean_squares
from app.solvers.types import Array, Indices, Progress, no_progress, part_of

MOST_SEARCHED = 30
_SELECTION_COMPONENTS = (5, 20)
_SELECTION_FOLDS = 5
_NEIGHBOURS = (50, 120, 300)
_LOCAL_COMPONENTS = 20
_LOCAL_TRIALS = 160

Regressor = LinearRule | Boosted | LocalModel


@dataclass(frozen=True)
class Learnt:
    method: options.PlsFamily
    """With its choices filled in."""
    components: int
    selected: Indices | None
    regressor: Regressor

    def predict(self, spectra: Array) -> Array:
        return self.regressor.predict(
            spectra if self.selected is None else spectra[:, self.selected]
        )


def learn(
    method: options.PlsFamily,
    examples: Examples,
    progress: Progress = no_progress,
    *,
    plain_count: int | None = None,
) -> Learnt:
    """`plain_count` spares choosing again the components of plain PLS on these examples."""
    selected, count = None, method.components or plain_count
    if isinstance(method, options.OneWayPls) and method.selection:
        cap = method.components or int(
            np.clip(count or _count(method, examples), *_SELECTION_COMPONENTS)
        )
        selected = _select(method.selection, examples, cap, part_of(progress, 0, 2))
        examples = replace(examples, spectra=examples.spectra[:, selected])
        count = method.components and min(method.components, len(selected))
    spectra, references, progress = examples.spectra, examples.references, part_of(progress, 1, 2)
    regressor: Regressor
    if isinstance(method, options.LocalPls):
        regressor = _local(method, examples)
        count, method = (
            regressor.components,
            method.model_copy(update={"neighbours": regressor.neighbours}),
        )
        return Learnt(method.model_copy(update={"components": count}), count, selected, regressor)
    count = count or _count(method, examples)
    if isinstance(method, options.BaggingPls):
        regressor = fit_bagging(
            spectra,
            references,
            components=count,
            members=method.members,
            seed=method.seed,
            units=examples.units,
            progress=progress,
        )
    elif isinstance(method, options.BoostingPls):
        regressor = fit_boosting(
            spectra,
            references,
            components=count,
            members=method.members,
            seed=method.seed,
            progress=progress,
        )
    else:
        latent = fit_model(spectra, references, components=count, constraint=examples.constraint)
        coefficients = latent.response_loadings @ latent.rotations
        regressor = LinearRule(
            coefficients, float(latent.response_mean - latent.centre @ coefficients)
        )
    return Learnt(method.model_copy(update={"components": count}), count, selected, regressor)


def _count(method: options.PlsFamily, examples: Examples) -> int:
    folds, references = examples.folds(), examples.references
    most = int(np.clip(most_components(folds, examples.spectra.shape[1]), 1, MOST_SEARCHED))
    found = cross_validate(
        examples.spectra, references, folds, components=most, constraint=examples.constraint
    )
    errors = root_mean_squares(found.predictions - references[:, None])
    return choose_count(errors, samples=len(references), rule=method.component_rule)


def _select(
    selection: options.Sipls | options.Cars, examples: Examples, components: int, progress: Progress
) -> Indices:
    data = examples.spectra, examples.references, examples.folds(_SELECTION_FOLDS)
    channels = examples.spectra.shape[1]
    components = max(min(components, most_components(data[2], channels)), 1)
    if isinstance(selection, options.Cars):
        return select_cars(
            *data,
            components=components,
            runs=selection.runs,
            seed=selection.seed,
            progress=progress,
        ).channels
    if selection.intervals > channels:
        raise InvalidInput(
            "too_many_intervals",
            f"{selection.intervals} intervals were asked for, and the spectra have {channels} "
            "channels. Ask for fewer.",
        )
    return select_intervals(
        *data,
        components=components,
        intervals=selection.intervals,
        sizes=selection.combinations,
        progress=progress,
    ).channels


def _local(method: options.LocalPls, examples: Examples) -> LocalModel:
    """Chooses what is not given by predicting some standards, each without its own unit."""
    library, size = build_library(examples.spectra, examples.references), len(examples.references)
    choices = [
        min(each, size) for each in ([method.neighbours] if method.neighbours else _NEIGHBOURS)
    ]
    if method.neighbours and method.components:
        return LocalModel(library, choices[0], method.components)
    choices = sorted(set(choices))
    tried = evenly(np.argsort(examples.references, kind="stable"), _LOCAL_TRIALS)
    units = examples.units if count_of(examples.units) > 1 else np.arange(size)
    errors = [
        root_mean_squares(
            library.estimates(
                library.coordinates[tried],
                neighbours=neighbours,
                components=method.components or _LOCAL_COMPONENTS,
                barred=units[tried, None] == units,
            )
            - examples.references[tried, None]
        )
        for neighbours in choices
    ]
    best = int(np.argmin([each[-1] if method.components else each.min() for each in errors]))
    count = method.components or choose_count(
        errors[best], samples=size, rule=method.component_rule
    )
    return LocalModel(library, choices[best], count)
