"""Which component is which species: by what is known of it, or else by order of appearance."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from app.solvers.columns import congruence
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.constraints import Constraints
from app.solvers.types import Array, Indices, Mask

_ORDER_WEIGHT = 1e-4  # only settles what nothing else does
_CLEAR_COST = 2e-3  # about what errors of 5 % in the references would add
_FAINT = 0.2  # of a profile's height


def appearance(concentrations: Array, runs: tuple[slice, ...]) -> Indices:
    """The components by where their weight lies within a run, earliest first."""
    rows = np.arange(len(concentrations))
    positions = np.concatenate([np.linspace(0, 1, len(rows[run])) for run in runs])
    weights = np.maximum(concentrations, 0) ** 2 + 1e-300
    return np.argsort(positions @ weights / weights.sum(axis=0), kind="stable")


def species_order(solution: Bilinear, constraints: Constraints, references: Array) -> Indices:
    """The component of each species. `references` is (samples, species), NaN for none."""
    places = np.argsort(appearance(solution.concentrations, constraints.runs))
    out_of_order = ((np.arange(len(places))[:, None] - places) / len(places)) ** 2
    costs = _costs(solution, constraints, references) + _ORDER_WEIGHT * out_of_order
    return linear_sum_assignment(costs)[1]


def is_unchanged(order: Indices) -> bool:
    return bool((np.diff(order) > 0).all())


def interchangeable(solution: Bilinear, constraints: Constraints, references: Array) -> Mask:
    """The species that another component would suit as well."""
    costs = _costs(solution, constraints, references)
    added = costs - costs.diagonal()[:, None]
    return np.asarray(
        ((added + added.T < _CLEAR_COST) & ~np.eye(len(costs), dtype=bool)).any(axis=1)
    )


def _costs(solution: Bilinear, constraints: Constraints, references: Array) -> Array:
    """(species, components)"""
    amounts, is_closed = solution.concentrations, constraints.totals is not None
    costs = np.array([_unlike(amounts, column, is_closed) for column in references.T])
    for species, spectrum in constraints.known.items():
        costs[species] += np.sqrt((1 - congruence(spectrum[:, None], solution.spectra)[0]).clip(0))
    if constraints.present is not None:
        costs += ~constraints.present.T @ amounts**2 / (np.sum(amounts**2, axis=0) + 1e-300)
    return costs


def _unlike(amounts: Array, references: Array, has_scale: bool) -> Array:
    known, heights = ~np.isnan(references), np.abs(amounts).max(axis=0) + 1e-100
    if not known.any():
        return np.zeros(amounts.shape[1])
    seen, wanted = amounts[known], references[known, None]
    if has_scale or not wanted.any():
        return np.mean(((seen - wanted) / (heights.max() if has_scale else heights)) ** 2, axis=0)
    # A single level matches any profile in shape, but hardly one that is near zero there.
    faintness = np.maximum(_FAINT - seen[wanted.argmax()] / heights, 0)
    return 1 - congruence(wanted, seen)[0] + 0.1 * faintness
