"""PLS1 without some of the samples, in the space of the channels.

For tall data with many folds. A fold's covariance is never formed: its product with a vector is
that of all the samples, less the share of those left out.
"""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.engine import ROUNDING, combine, overlaps, reciprocal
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
    folds, size = rows.shape
    kept = len(moments.response) - size
    x, y = moments.spectra[rows], moments.response[rows]
    # All samples sum to zero, so the mean of those kept follows from those left out.
    x_mean, y_mean = -x.sum(axis=1) / kept, -y.sum(axis=1, keepdims=True) / kept
    gradient = moments.cross_covariance - combine(y, x) - kept * y_mean * x_mean

    directions = np.zeros((folds, components, x.shape[2]))
    images = np.zeros_like(directions)
    steps = np.zeros((folds, size, components))
    counts = np.zeros(folds, dtype=np.intp)
    for found in range(components):
        direction = gradient - combine(overlaps(images[:, :found], gradient), directions[:, :found])
        scores, mean_score = overlaps(x, direction), np.vecdot(x_mean, direction)[:, None]
        image = direction @ moments.covariance - combine(scores, x) - kept * mean_score * x_mean
        variance = np.vecdot(direction, image)
        alive = (
            (counts == found)
            & (np.vecdot(gradient, gradient) > ROUNDING**2)
            & (variance > ROUNDING * np.vecdot(direction, direction))
        )
        if not alive.any():
            break
        counts += alive
        inverse = reciprocal(variance, alive)[:, None]
        directions[:, found], images[:, found] = direction, image * inverse
        step = np.vecdot(direction, gradient)[:, None] * inverse
        gradient -= step * image
        steps[:, :, found] = step * (scores - mean_score)
    estimates = y_mean[:, :, None] + steps.cumsum(axis=2)
    return moments.response_mean + moments.response_scale * estimates, counts
