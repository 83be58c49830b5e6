"""The rate constants of a first-order scheme, with the other sets that fit as well."""

from dataclasses import replace
from functools import partial
from itertools import combinations, permutations

import numpy as np

from app.solvers.resolution.kinetic_model import Batches, KineticModel
from app.solvers.resolution.kinetic_solution import (
    EQUAL_FIT,
    KineticSolution,
    nonnegative_misfit,
    solution_at,
)
from app.solvers.resolution.principal import Principal
from app.solvers.resolution.references import reference_error
from app.solvers.types import Array, Progress

_SPARE_DIRECTIONS = 8
_DRAWS_PER_STEP, _STARTS = 30, 4
_MOST_PERMUTED = 4
_MOST_SOLUTIONS = 6
_SAME = 1e-3
_LEAST_NOISE = 1e-6  # of the signal
_FIRST_REFERENCE_ERROR, _LEAST_REFERENCE_ERROR = 0.02, 0.001  # of the highest


def fit_kinetics(
    values: Array, principal: Principal, batches: Batches, progress: Progress, *, nonnegative: bool
) -> list[KineticSolution]:
    """The solutions that fit equally well, the likeliest first.

    Swapping two constants blends the spectra. The fast-first order's are a positive blend of the
    slow-first order's, so only the slow-first can be ruled out, and it leads unless it is.
    """
    species = int(batches.absorbs.sum())
    highest = float(np.nan_to_num(batches.references).max() or batches.initial.max())
    model = KineticModel(
        batches,
        principal.scores[:, : species + _SPARE_DIRECTIONS],
        max(principal.noise(species).deviation, _LEAST_NOISE * values.std()),
        _FIRST_REFERENCE_ERROR * highest,
    )
    best = _best_of(model, [model.refined(start) for start in _starts(model)])
    best = _best_of(model, [model.refined(each) for each in _swaps(model, best)])
    model = _with_errors_seen(model, best, highest)
    progress(0.3)
    fits = _equal_fits(model, best)
    solution = partial(solution_at, model, values, nonnegative, next(model.evaluations))
    if not (first := solution(fits[0])).is_determined:
        # There is no end to the others, so one stands for them.
        ranked = sorted(
            range(len(fits)), key=lambda at: nonnegative_misfit(model, values, fits[at])
        )
        return [solution(fits[at]) if at else first for at in ranked[:2]]
    between = [solution(fit) for fit in _between(model, fits)]
    slow_first = sorted([first, *map(solution, fits[1:])], key=lambda each: tuple(each.rates))
    return sorted(between + slow_first, key=lambda each: max(each.negativity, 1))


def _starts(model: KineticModel) -> list[Array]:
    draws = np.zeros((_DRAWS_PER_STEP * model.steps, model.bounds.shape[1]))
    rates = draws[:, : model.steps]
    rates[:] = np.random.default_rng(0).uniform(*model.visible, rates.shape)
    return sorted(draws, key=model.chi_squared)[: _STARTS + model.steps]


def _best_of(model: KineticModel, fits: list[Array]) -> Array:
    return min(fits, key=model.chi_squared)


def _swaps(model: KineticModel, fit: Array) -> list[Array]:
    steps = range(model.steps)
    orders = list(permutations(steps))
    if model.steps > _MOST_PERMUTED:
        swapped = ({a: b, b: a} for a, b in combinations(steps, 2))
        orders = [orders[0], *(tuple(pair.get(at, at) for at in steps) for pair in swapped)]
    return [np.append(fit[list(order)], fit[model.steps :]) for order in orders]


def _equal_fits(model: KineticModel, best: Array) -> list[Array]:
    fits = sorted(map(model.refined, _swaps(model, best)), key=model.chi_squared)
    kept = fits[:1]
    for fit in fits[1:]:
        is_new = all(np.abs(fit - other)[: model.steps].max() > _SAME for other in kept)
        if is_new and model.chi_squared(fit) < model.chi_squared(fits[0]) + EQUAL_FIT:
            kept.append(fit)
    return kept[:_MOST_SOLUTIONS]


def _between(model: KineticModel, fits: list[Array]) -> list[Array]:
    """Noise splits equal constants into two mirrored fits. The one between them is then better."""
    for other in sorted(fits[1:], key=lambda fit: np.abs(fit - fits[0]).max())[:1]:
        middle = model.refined((fits[0] + other) / 2, held=other - fits[0])
        if model.chi_squared(middle) < model.chi_squared(fits[0]) + EQUAL_FIT:
            return [middle]
    return []


def _with_errors_seen(model: KineticModel, fit: Array, highest: float) -> KineticModel:
    """Misfit that lies along the spectra and lasts over time moves the constants as noise of far
    greater size would."""
    scores, references = model.misses(fit)
    along = scores[:, : model.batches.absorbs.sum()]
    variance = np.mean(along**2)
    lasting = np.vdot(along[1:], along[:-1]) / (np.vdot(along, along) + 1e-300)
    if lasting > 2 / np.sqrt(along.size):
        variance *= min((1 + lasting) / (1 - lasting), len(along) / 4 + 1)
    scatter = reference_error(references, len(references) - len(fit), highest)
    return replace(
        model,
        noise=max(model.noise, np.sqrt(variance)),
        reference_error=max(scatter, _LEAST_REFERENCE_ERROR * highest),
    )
