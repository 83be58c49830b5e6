"""Cross-validation on each fold's own products: for a few large folds, and subsets of channels."""

from collections.abc import Sequence

import numpy as np

from app.solvers.regression.channel_space import coefficient_steps
from app.solvers.regression.engine import overlaps
from app.solvers.regression.folds import count_of
from app.solvers.types import Array, Indices

_NOTHING, _RESPONSE, _ONE = -3, -2, -1  # the columns after the channels


class FoldMoments:
    """Z'Z of each fold, where Z is the centred spectra, a column of zeros to pad small subsets
    with, the centred response, and a column of ones."""

    def __init__(self, spectra: Array, response: Array, folds: Indices) -> None:
        self._spectra, self._folds, self._level = spectra, folds, response.mean()
        self._centre, width = spectra.mean(axis=0), spectra.shape[1] + 3
        self._products = np.empty((count_of(folds), width, width))
        for fold, products in enumerate(self._products):
            rows = folds == fold
            table = np.zeros((np.count_nonzero(rows), width))
            np.subtract(spectra[rows], self._centre, out=table[:, :_NOTHING])
            table[:, _RESPONSE], table[:, _ONE] = response[rows] - self._level, 1
            np.matmul(table.T, table, out=products)

    def predict(self, components: int) -> tuple[Array, Indices]:
        """With all the channels: the held-out estimates, (samples, components), and how many
        components each fold could give."""
        mixes, counts = _error_mixes(self._products[None], components)
        estimates = np.empty((len(self._folds), components))
        for fold, own in enumerate(mixes):
            rows = self._folds == fold
            centred = self._spectra[rows]
            centred -= self._centre
            estimates[rows] = centred @ own[:, :_NOTHING].T + own[:, _ONE]
        return self._level + estimates, counts

    def squared_errors(self, subsets: Sequence[Indices], components: int) -> Array:
        """(subsets, components): the sum of squares of the held-out errors."""
        own = self._blocks(subsets)
        mixes = _error_mixes(own, components)[0].reshape(*own.shape[:2], components, -1)
        return np.maximum(np.vecdot(mixes @ own, mixes).sum(axis=1), 0)

    def _blocks(self, subsets: Sequence[Indices]) -> Array:
        """(subsets, folds, size, size), with the response and the ones last."""
        folds, width, _ = self._products.shape
        columns = np.full((len(subsets), max(map(len, subsets)) + 2), _NOTHING)
        columns[:, _RESPONSE:] = _RESPONSE, _ONE
        blocks = np.empty((len(subsets), folds, columns.shape[1], columns.shape[1]))
        for block, own, channels in zip(blocks, columns % width, subsets, strict=True):
            own[: len(channels)] = channels
            cells = own[:, None] * width + own
            self._products.reshape(folds, -1).take(cells, axis=1, out=block, mode="clip")
        return blocks


def _error_mixes(own: Array, components: int) -> tuple[Array, Indices]:
    """Fits a model without each fold of `own`, (subsets, folds, size, size).

    Returns what Z is multiplied by to give its errors, (models, components, size): the
    coefficients, -1 and the intercept. Then each model's count of components.
    """
    size = own.shape[-1]
    rest = (own.sum(axis=1, keepdims=True) - own).reshape(-1, size, size)
    means, squares = rest[:, _ONE] / rest[:, _ONE, _ONE, None], rest.diagonal(axis1=1, axis2=2)
    x_scale, y_scale = (
        np.sqrt(np.where(each > 0, each, 1))[:, None]
        for each in (squares[:, :_RESPONSE].sum(axis=1), squares[:, _RESPONSE])
    )
    x_sums, x_means = rest[:, _ONE, :_RESPONSE], means[:, :_RESPONSE]

    def multiply(direction: Array) -> Array:
        about_zero = overlaps(rest[:, :_RESPONSE, :_RESPONSE], direction)
        return (about_zero - np.vecdot(x_means, direction)[:, None] * x_sums) / x_scale**2

    gradient = rest[:, _RESPONSE, :_RESPONSE] - means[:, _RESPONSE, None] * x_sums
    steps, counts = coefficient_steps(multiply, gradient / x_scale / y_scale, components=components)
    mixes = np.zeros((len(rest), components, size))
    mixes[:, :, :_RESPONSE] = steps.cumsum(axis=1) * (y_scale / x_scale)[:, None]
    mixes[:, :, _RESPONSE] = -1
    mixes[:, :, _ONE] = -overlaps(mixes, means)
    return mixes, counts
