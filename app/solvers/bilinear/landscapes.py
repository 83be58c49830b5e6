"""Each analyte's pure EEM, by least squares on known concentrations, and its profiles."""

import numpy as np

from app.solvers.bilinear.rank_one import rank_one_profiles
from app.solvers.columns import outer_rows, unit_columns, upright
from app.solvers.least_squares import solve_rows
from app.solvers.types import Array

_LEAST_INDEPENDENCE = 1e-8  # an eigenvalue of the amounts' cosines


def pure_landscapes(values: Array, amounts: Array) -> Array:
    """From (samples, first, second) and (samples, species) to (species, first, second).

    NaN in the cells whose observed samples cannot tell the species apart.
    """
    unfolded, unit = values.reshape(len(values), -1), unit_columns(amounts)
    count = amounts.shape[1]
    grams = (~np.isnan(unfolded).T @ outer_rows(unit)).reshape(-1, count, count)
    pure = solve_rows(grams, np.nan_to_num(unfolded).T @ unit)
    pure[np.linalg.eigvalsh(grams)[:, 0] < _LEAST_INDEPENDENCE] = np.nan
    pure /= np.linalg.norm(amounts, axis=0) + 1e-300
    return pure.T.reshape(count, *values.shape[1:])


def profiles_of(landscapes: Array) -> tuple[Array, Array]:
    """Upright profiles of unit length, (points, landscapes), of landscapes that share a mask."""
    found = rank_one_profiles(np.nan_to_num(landscapes), ~np.isnan(landscapes[0]))
    first, second = (unit_columns(each.T) * upright(each.T) for each in found)
    return first, second
