"""Running a method that needs every cell on an array that lacks some."""

from collections.abc import Sequence

import numpy as np

from app.solvers.multiway.observations import observe, residual_sum_of_squares
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.trilinear import Factors, TrilinearFit, largest_first
from app.solvers.types import Array


def completed(values: Array, components: int) -> Array:
    """`values` with its missing cells taken from a least-squares fit to the observed ones."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    return np.where(missing, parafac(values, components).factors.reconstruct(), values)


def best_on_observed(values: Array, runs: Sequence[tuple[Factors, int, bool]]) -> TrilinearFit:
    """The run, as (factors, iterations, converged), that best fits the observed cells."""
    data = observe(values)
    losses = np.array([residual_sum_of_squares(data, factors) for factors, _, _ in runs])
    factors, iterations, converged = runs[int(losses.argmin())]
    agreeing = int((losses <= 1.001 * losses.min()).sum())
    return TrilinearFit(
        largest_first(factors), float(losses.min()), iterations, converged, len(runs), agreeing
    )
