"""First guesses at the pure spectra."""

import numpy as np

from app.solvers.least_squares import solve_rows
from app.solvers.resolution import ica
from app.solvers.resolution.efa import evolving_factors
from app.solvers.resolution.principal import Principal
from app.solvers.types import Array

_OFFSET = 0.05  # of the strongest; keeps rows of mere noise from looking pure


def starting_spectra(
    name: str, principal: Principal, species: int, runs: tuple[slice, ...]
) -> Array:
    """(channels, species), within the space of the leading principal components."""
    scores, loadings = principal.scores[:, :species], principal.loadings[:, :species]
    match name:
        case "purest_spectra":
            return loadings @ scores[purest(scores)].T
        case "purest_variables":
            channels = purest(loadings * principal.singular_values[:species])
            return loadings @ _regressed(scores, scores @ loadings[channels].T)
        case "efa":
            richest = scores[max(runs, key=lambda run: _weakest(scores[run]))]
            profiles = evolving_factors(richest, species).profiles(species)
            return loadings @ _regressed(richest, profiles)
        case "jade":
            return ica.jade(principal, species).spectra
        case _:
            return ica.fastica(principal, species).spectra


def purest(rows: Array) -> list[int]:
    """As many rows as there are columns, each the one least like those before it."""
    lengths = np.linalg.norm(rows, axis=1)
    directions = rows / (lengths + _OFFSET * lengths.max())[:, None]
    chosen: list[int] = []
    for _ in range(rows.shape[1]):
        known = directions[chosen] if chosen else directions.mean(axis=0, keepdims=True)
        basis = np.linalg.qr(known.T)[0]
        chosen.append(int(((directions - directions @ basis @ basis.T) ** 2).sum(axis=1).argmax()))
    return chosen


def _regressed(scores: Array, profiles: Array) -> Array:
    return solve_rows(profiles.T @ profiles, scores.T @ profiles)


def _weakest(scores: Array) -> float:
    return float(np.linalg.eigvalsh(scores.T @ scores)[0])
