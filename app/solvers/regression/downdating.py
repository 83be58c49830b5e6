"""PLS1 without some of the samples, in the space of the channels.

For tall data with many folds. A fold's covariance is never formed: its product with a vector is
that of all the samples, less the share of those left out.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.blocks import row_blocks
from app.solvers.regression.channel_space import coefficient_steps
from app.solvers.regression.engine import combine, overlaps
from app.solvers.types import Array, Indices


@dataclass(frozen=True)
class Moments:
    """The products of spectra and response, once each is centred and brought to unit length."""

    spectra: Array
    """As they were given."""
    centre: Array
    scale: float
    response: Array
    response_mean: float
    response_scale: float
    covariance: Array
    cross_covariance: Array


def moments_of(spectra: Array, response: Array) -> Moments:
    centre, y = spectra.mean(axis=0), response - response.mean()
    y_scale = float(np.linalg.norm(y)) or 1.0
    y /= y_scale
    covariance, cross = np.zeros((len(centre), len(centre))), np.zeros(len(centre))
    for rows in row_blocks(*spectra.shape):
        x = spectra[rows] - centre
        covariance += x.T @ x
        cross += y[rows] @ x
    scale = float(np.sqrt(covariance.trace())) or 1.0
    covariance /= scale**2
    mean = float(response.mean())
    return Moments(spectra, centre, scale, y, mean, y_scale, covariance, cross / scale)


def predict_left_out(moments: Moments, rows: Indices, *, components: int) -> tuple[Array, Indices]:
    """Fits one model without each row of `rows`, (folds, size), and predicts those samples.

    Returns the estimates with 1, 2, ... components, (folds, size, components), and how many
    components each fold could give.
    """
    kept = len(moments.response) - rows.shape[1]
    x, y = moments.spectra[rows], moments.response[rows]
    x -= moments.centre
    x /= moments.scale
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
