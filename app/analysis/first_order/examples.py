"""Preprocessed standards to learn from, and the folds for choices made among them."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.folds import count_of, deal_folds
from app.solvers.regression.kernels import Constraint, unconstrained
from app.solvers.types import Array, Indices

_FEW = 150  # samples; up to here ten folds cost little, and five would waste too many


@dataclass(frozen=True)
class Examples:
    spectra: Array
    references: Array
    units: Indices
    """Samples of one unit stay in one fold."""
    constraint: Constraint = unconstrained

    def part(self, rows: Array) -> "Examples":
        units = np.unique(self.units[rows], return_inverse=True)[1]
        return Examples(self.spectra[rows], self.references[rows], units, self.constraint)

    def folds(self, count: int | None = None) -> Indices:
        return inner_folds(self.units, self.references, count)


def usual_fold_count(samples: int) -> int:
    return 10 if samples <= _FEW else 5


def inner_folds(units: Indices, references: Array, count: int | None = None) -> Indices:
    """For choices made within a training set. One lone group is split, for want of another."""
    units = np.unique(units, return_inverse=True)[1]
    units = units if count_of(units) > 1 else np.arange(len(units))
    return deal_folds(units, count or usual_fold_count(len(units)), order_by=references)


def most_components(folds: Indices, channels: int) -> int:
    return min(len(folds) - int(np.bincount(folds).max()) - 1, channels)
