"""An array with missing cells, and the residuals that a model leaves in the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from app.solvers.multiway.noise import noise_levels, slow_waves
from app.solvers.types import Array, Mask

# A profile point seen only where the other profile is near zero would grow without bound to fit
# noise. A faint pull towards zero in the hidden cells stops that, and vanishes with the noise.
_HIDDEN_WEIGHT = 0.03  # times the noise's share of the data
_MOST_HIDDEN_WEIGHT = 1e-4
_NEARLY = 0.9
_CELLS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Observations:
    """An array of (samples, *ways), split into what its samples share and what not."""

    unfolded: Array
    """(samples, cells), zero where missing."""
    weights: Array
    """(*ways): one, or about zero where no sample is observed."""
    holes: csr_array | None
    """(samples, cells): the cells that a sample lacks although others have them."""
    total: float
    complete: bool

    @property
    def seen(self) -> Mask:
        return self.weights == 1

    @property
    def cells(self) -> int:
        """How many were observed."""
        lacking = 0 if self.holes is None else self.holes.nnz
        return len(self.unfolded) * int(self.seen.sum()) - lacking

    @cached_property
    def nearly_complete(self) -> bool:
        """Whether no line of cells is hidden for more than a small part."""
        return all(self.seen.mean(axis=way).min() >= _NEARLY for way in range(self.weights.ndim))

    @cached_property
    def slow_waves(self) -> tuple[int, ...]:
        """How smooth the brightest sample is along each way."""
        row = int(np.vecdot(self.unfolded, self.unfolded).argmax())
        return slow_waves(self.values(slice(row, row + 1))[0])

    def values(self, rows: slice = slice(None)) -> Array:
        """Some samples as they were given, with NaN where missing."""
        values = np.where(self.seen.ravel(), self.unfolded[rows], np.nan)
        if self.holes is not None:
            values[self.holes[rows].nonzero()] = np.nan
        return values.reshape(-1, *self.weights.shape)


def observe(values: Array, *, overwrite: bool = False) -> Observations:
    """From an array with NaN for missing cells, which `overwrite` spares a copy of."""
    unfolded = values.reshape(len(values), -1)
    weights = np.ones(values.shape[1:])
    if np.isfinite(total := float(np.vdot(unfolded, unfolded))):
        return Observations(unfolded, weights, None, total, complete=True)
    missing = np.isnan(unfolded)
    hidden = missing.all(axis=0)
    noise = np.mean(noise_levels(values[:: len(values) // 8 + 1]) ** 2)
    unfolded = unfolded if overwrite else unfolded.copy()
    unfolded[missing] = 0
    total = float(np.vdot(unfolded, unfolded))
    noise_share = noise * unfolded.size / (total + 1e-300)
    weights.ravel()[hidden] = np.clip(_HIDDEN_WEIGHT * noise_share, 1e-12, _MOST_HIDDEN_WEIGHT)
    missing &= ~hidden
    holes = csr_array(missing).astype(float) if missing.any() else None
    return Observations(unfolded, weights, holes, total, complete=False)


class Model(Protocol):
    def unfolded(self) -> tuple[Array, Array]:
        """Two matrices whose product is the model's (samples, cells)."""


def residual_blocks(
    data: Observations, model: Model, start: int = 0
) -> Iterator[tuple[slice, Array, Mask]]:
    """Some samples at a time: their rows, their residuals (zero where missing), and their masks."""
    scores, basis = model.unfolded()
    seen, shape = data.seen.ravel(), (-1, *data.weights.shape)
    step = _CELLS_AT_ONCE // seen.size + 1
    for first in range(start, len(data.unfolded), step):
        rows = slice(first, min(first + step, len(data.unfolded)))
        residual = data.unfolded[rows] - scores[rows] @ basis
        observed = np.broadcast_to(seen, residual.shape)
        if data.holes is not None:
            observed = observed & (data.holes[rows].toarray() == 0)
        if not data.complete:
            residual *= observed
        yield rows, residual.reshape(shape), observed.reshape(shape)


def residual_sum_of_squares(data: Observations, model: Model) -> float:
    return sum(float(np.vdot(block, block)) for _, block, _ in residual_blocks(data, model))


def reported_squares(data: Observations, model: Model, loss: float) -> float:
    """The same from a fit's loss, where that will do: it is a difference of large sums, and it
    counts the pull on hidden cells."""
    is_precise = data.complete and loss > 1e-6 * data.total
    return loss if is_precise else residual_sum_of_squares(data, model)
