"""PLS1 without some of the samples, in the space of the channels.

For tall data with many folds. A fold's covariance is never formed: its product with a vector is
that of all the samples, less the share of those left out.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.channel_space import coefficient_steps
from app.solvers.regression.engine import combine, overlaps
from app.solvers.types import Array, Indices


@dataclass(frozen=True)
class Moments:
    """Spectra and response, centred and brought to unit length, and their products."""

    spectra: Array
    response: Array
    response_mean: float
    response_scale: float
    covariance: Array
    cross_covariance: Array


def moments_of(spectra: Array, response: Array) -> Moments:
    x, y = spectra - spectra.mean(axis=0), response - response.mean()
    scale = float(np.linalg.norm(y)) or 1.0
    x /= np.linalg.norm(x) or 1.0
    y /= scale
    return Moments(x, y, float(response.mean()), scale, x.T @ x, y @ x)


def predict_left_out(moments: Moments, rows: Indices, *, components: int) -> tuple[Array, Indices]:
    """Fits one model without each row of `rows`, (folds, size), and predicts those samples.

    Returns the estimates with 1, 2, ... components, (folds, size, components), and how many
    components each fold could give.
    """
    kept = len(moments.response) - rows.shape[1]
    x, y = moments.spectra[rows], moments.response[rows]
    # All samples sum to zero, so the mean of those kept follows from those left out.
    x_mean, y_mean = -x.sum(axis=1) / kept, -y.sum(axis=1, keepdims=True) / kept
    gradient = moments.cross_covariance - combine(y, x) - kept * y_mean * x_mean

    def multiply(direction: Array) -> Array:
        own = combine(overlaps(x, direction), x)
        shift = kept * np.vecdot(x_mean, direction)[:, None] * x_mean
        return direction @ moments.covariance - own - shift

    steps, counts = coefficient_steps(multiply, gradient, components=components)
    estimates = y_mean[:, :, None] + (x @ steps.mT - x_mean[:, None] @ steps.mT).cumsum(axis=2)
    return moments.response_mean + moments.response_scale * estimates, counts
