"""Where an analyte's signal peaks, and the two spectra that cross there."""

import numpy as np

from app.solvers.bilinear.landscapes import profiles_of, pure_landscapes
from app.solvers.columns import congruence
from app.solvers.types import Array, Indices

_PURE = 0.98  # the congruence of an EEM with its own rank-one approximation


def find_peak(values: Array, references: Array, analyte: int) -> tuple[int, int]:
    """In its richest pure standard, or else in its profiles as resolved from the mixtures.

    `references` is (samples, analytes), NaN where unknown. The peak is that of the rank-one
    approximation, which a spike or a remnant of scatter hardly moves.
    """
    amounts = np.nan_to_num(references)
    alone = (amounts[:, analyte] > 0) & (np.count_nonzero(amounts, axis=1) == 1)
    if alone.any():
        standard = values[np.argmax(amounts[:, analyte] * alone)]
        pattern = _pattern(standard)
        cells = (np.nan_to_num(each).reshape(-1, 1) for each in (standard, pattern))
        if congruence(*cells) > _PURE:
            return _highest(pattern)
    return _highest(_pattern(_resolved(values, references, analyte)))


def crossing_cells(peaks: list[tuple[int, int]], shape: tuple[int, ...]) -> Indices:
    """(peaks, first + second): where each peak's column, then its row, lies in a flattened EEM."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    return np.array([np.r_[cells[:, column], cells[row]] for row, column in peaks])


def _resolved(values: Array, references: Array, analyte: int) -> Array:
    """The change of the EEM with the analyte, allowing for whatever else the design can."""
    rows = ~np.isnan(references[:, analyte])
    design = references[rows][:, [analyte]]
    others = np.delete(references[rows], analyte, axis=1)
    for column in [*others.T[~np.isnan(others).any(axis=0)], np.ones(len(design))]:
        wider = np.column_stack([design, column])
        if np.linalg.matrix_rank(congruence(wider, wider), tol=1e-6) == wider.shape[1]:
            design = wider
    return pure_landscapes(values[rows], design)[0]


def _pattern(landscape: Array) -> Array:
    first, second = profiles_of(landscape[None])
    return np.where(np.isnan(landscape), np.nan, first @ second.T)


def _highest(pattern: Array) -> tuple[int, int]:
    row, column = np.unravel_index(np.nan_to_num(pattern, nan=-np.inf).argmax(), pattern.shape)
    return int(row), int(column)
