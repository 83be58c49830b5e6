"""Which resolved component is which analyte: by its scores, never by its position."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from app.solvers.columns import congruence
from app.solvers.types import Array, Indices

_PERFECT = 1e-4
_FEWEST_FOR_CORRELATION = 4


def assign_components(scores: Array, references: Array) -> Indices:
    """For each column of `references` (samples, analytes; NaN unknown), a column of `scores`."""
    return linear_sum_assignment([_costs(scores, column) for column in references.T])[1]


def _costs(scores: Array, reference: Array) -> Array:
    known = ~np.isnan(reference)
    levels = len(np.unique(reference[known]))
    if levels == 1:
        # One level fits any component, but the analyte should be scarce in the other samples.
        own, amounts = scores, np.nan_to_num(reference)
    else:
        own, amounts = scores[known], reference[known]
    alike = np.abs(congruence(own, amounts[:, None])[:, 0])
    if levels >= _FEWEST_FOR_CORRELATION:
        centred = congruence(own - own.mean(axis=0), (amounts - amounts.mean())[:, None])
        alike = np.maximum(alike, np.abs(centred[:, 0]))
    sizes = (scores[known & (reference != 0)] ** 2).sum(axis=0)
    share = sizes / (sizes.sum() + 1e-300) + 1e-12
    return np.log(np.maximum(1 - alike**2, 0) + _PERFECT) - np.log(share) / (
        4 if levels > 1 else 0.5
    )
