"""Cross-validation on each fold's own products: for a few large folds, and subsets of channels."""

from collections.abc import Sequence

import numpy as np

from app.solvers.regression.channel_space import coefficient_steps
from app.solvers.regression.engine import overlaps
from app.solvers.regression.folds import count_of
from app.solvers.types import Array, Indices

_NOTHING, _RESPONSE, _ONE = -3, -2, -1  # the columns after the channels


class FoldMoments:
    """Z'Z without each fold, and last of all the samples. Z is the centred spectra, a column of
    zeros to pad small subsets with, the centred response, and a column of ones."""

    def __init__(self, spectra: Array, response: Array, folds: Indices) -> None:
        self._spectra, self._level = spectra, response.mean()
        self._rows = [np.flatnonzero(folds == fold) for fold in range(count_of(folds))]
        # Any centre near the mean keeps the digits, as each model is centred again.
        self._centre, width = spectra[self._rows[0]].mean(axis=0), spectra.shape[1] + 3
        self._products = np.empty((len(self._rows) + 1, width, width))
        room = np.zeros((max(map(len, self._rows)), width))
        room[:, _ONE], whole = 1, self._products[-1]
        whole[:] = 0
        for rows, products in zip(self._rows, self._products[:-1], strict=True):
            table = room[: len(rows)]
            np.subtract(spectra[rows], self._centre, out=table[:, :_NOTHING])
            table[:, _RESPONSE] = response[rows] - self._level
            whole += np.matmul(table.T, table, out=products)
        np.subtract(whole, self._products[:-1], out=self._products[:-1])

    def predict(self, components: int) -> tuple[Array, Indices]:
        """With all the channels: the held-out estimates, (samples, components), and how many
        components each fold could give."""
        mixes, counts = _error_mixes(self._products[:-1], components)
        slopes = mixes[:, :, :_NOTHING]
        intercepts = self._level + mixes[:, :, _ONE] - slopes @ self._centre
        estimates = np.empty((len(self._spectra), components))
        for rows, slope, intercept in zip(self._rows, slopes, intercepts, strict=True):
            estimates[rows] = (slope @ self._spectra[rows].T).T + intercept
        return estimates, counts

    def squared_errors(self, subsets: Sequence[Indices], folds: slice, components: int) -> Array:
        """(subsets, components): the sum of squares of the held-out errors in some folds."""
        training, whole = (
            _blocks(each, subsets) for each in (self._products[:-1][folds], self._products[-1:])
        )
        mixes = _error_mixes(training.reshape(-1, *training.shape[2:]), components)[0]
        mixes = mixes.reshape(*training.shape[:2], components, -1)
        held_out = np.subtract(whole, training, out=training)
        return np.maximum(np.vecdot(mixes @ held_out, mixes).sum(axis=1), 0)


def _blocks(products: Array, subsets: Sequence[Indices]) -> Array:
    """(subsets, products, size, size), with the response and the ones last."""
    count, width, _ = products.shape
    columns = np.full((len(subsets), max(map(len, subsets)) + 2), _NOTHING)
    columns[:, _RESPONSE:] = _RESPONSE, _ONE
    blocks = np.empty((len(subsets), count, columns.shape[1], columns.shape[1]))
    for block, own, channels in zip(blocks, columns % width, subsets, strict=True):
        own[: len(channels)] = channels
        cells = own[:, None] * width + own
        products.reshape(count, -1).take(cells, axis=1, out=block, mode="clip")
    return blocks


def _error_mixes(products: Array, components: int) -> tuple[Array, Indices]:
    """Fits a model to each of the `products`, (models, size, size).

    Returns what Z is multiplied by to give its errors, (models, components, size): the
    coefficients, -1 and the intercept. Then each model's count of components.
    """
    means = products[:, _ONE] / products[:, _ONE, _ONE, None]
    squares = products.diagonal(axis1=1, axis2=2)
    x_scale, y_scale = (
        np.sqrt(np.where(each > 0, each, 1))[:, None]
        for each in (squares[:, :_RESPONSE].sum(axis=1), squares[:, _RESPONSE])
    )
    x_sums, x_means = products[:, _ONE, :_RESPONSE], means[:, :_RESPONSE]

    def multiply(direction: Array) -> Array:
        about_zero = overlaps(products[:, :_RESPONSE, :_RESPONSE], direction)
        return (about_zero - np.vecdot(x_means, direction)[:, None] * x_sums) / x_scale**2

    gradient = products[:, _RESPONSE, :_RESPONSE] - means[:, _RESPONSE, None] * x_sums
    steps, counts = coefficient_steps(multiply, gradient / x_scale / y_scale, components=components)
    mixes = np.zeros((len(products), components, products.shape[1]))
    mixes[:, :, :_RESPONSE] = steps.cumsum(axis=1) * (y_scale / x_scale)[:, None]
    mixes[:, :, _RESPONSE] = -1
    mixes[:, :, _ONE] = -overlaps(mixes, means)
    return mixes, counts
