"""Evolving factor analysis: the singular values of a window that grows along a run."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dsyev

from app.solvers.resolution.principal import ROUNDING, Principal
from app.solvers.types import Array

_LONGEST_EXACT = 200  # spectra; the exact cost grows with their fourth power
_SPARE_DIRECTIONS = 20
_ABOVE_NOISE = 1.1


@dataclass(frozen=True)
class Evolution:
    """Each is (spectra, curves)."""

    forward: Array
    """The singular values of the spectra up to and with this one."""
    backward: Array
    """The same from this one to the last."""

    def profiles(self, species: int) -> Array:
        """Rough concentrations, if the first species to appear is the first to go."""
        return np.minimum(self.forward[:, :species], self.backward[:, :species][:, ::-1])


def evolving_factors(values: Array, curves: int) -> Evolution:
    if len(values) > _LONGEST_EXACT:
        return Evolution(_updated(values, curves), _updated(values[::-1], curves)[::-1])
    gram = values @ values.T
    return Evolution(_exact(gram, curves), _exact(gram[::-1, ::-1], curves)[::-1])


def noise_threshold(principal: Principal, species: int) -> float:
    """No window's noise is larger than that of the whole series."""
    values = principal.singular_values
    return float(_ABOVE_NOISE * values[species:].max(initial=ROUNDING * values[0]))


def _exact(gram: Array, curves: int) -> Array:
    squares = np.zeros((len(gram), curves))
    for size in range(1, len(gram) + 1):
        largest = dsyev(gram[:size, :size], compute_v=0, lower=1)[0][: -curves - 1 : -1]
        squares[size - 1, : len(largest)] = largest
    return np.sqrt(np.maximum(squares, 0))


def _updated(values: Array, curves: int) -> Array:
    """Keeps the window as a few orthogonal rows, and drops the weakest for each new spectrum."""
    sketch = np.zeros((curves + _SPARE_DIRECTIONS, values.shape[1]))
    squares = np.empty((len(values), curves))
    for row, spectrum in enumerate(values):
        sketch[0] = spectrum
        found, vectors = np.linalg.eigh(sketch @ sketch.T)
        sketch = vectors.T @ sketch
        squares[row] = found[: -curves - 1 : -1]
    return np.sqrt(np.maximum(squares, 0))
