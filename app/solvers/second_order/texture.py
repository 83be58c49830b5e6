"""The size and texture of a residual where a net analyte signal lies."""

from collections.abc import Sequence

import numpy as np
from scipy.fft import rfftn

from app.solvers.types import Array

# A fit absorbs more of a smooth error than it leaves in the residual. In measured mixtures the
# scores' errors are about twice what the residual's texture alone implies.
_ABSORBED = 4.0
_CHANCE_TEXTURE = 2.0


def own_errors(
    net: Array, residual: Array, observed: Array, profiles: float, smooth: Sequence[bool]
) -> tuple[Array, ...]:
    """The net signal's squared length; the noise variance where it lies; how many times more
    the residual would move the score than white noise of that size; its own share of noise, as
    the `smooth` ways show it."""
    cells = tuple(range(2, net.ndim))
    shares = [_white_share(net, observed, way) for way, is_so in enumerate(smooth, 2) if is_so]
    noise_share = np.max([np.zeros(net.shape[:2]), *shares], axis=0)
    net = net * observed
    squares, residual_squares = net * net, residual * residual
    own = squares.sum(axis=cells) + 1e-300
    seen = observed.sum(axis=cells)
    fitted = np.minimum(profiles * sum(net.shape[2:]), seen / 2)
    level = (squares * residual_squares).sum(axis=cells) / own * seen / np.maximum(seen - fitted, 1)
    # Sliding the residual under the net signal shows what an error of its texture does.
    power, residual_power = (np.abs(rfftn(each, axes=cells)) ** 2 for each in (net, residual))
    slid = (power * residual_power).sum(axis=cells) / (
        power.sum(axis=cells) * residual_squares.sum(axis=cells) + 1e-300
    )
    alike = np.array([_neighbour_correlation(residual, axis) for axis in cells])
    # A filter correlates noise like a bell, so further cells count as well as the neighbours.
    near, far = np.prod([1 + 2 * alike, 1 + 2 * (alike + alike**4 + alike**9)], axis=1)
    colour = far + _ABSORBED * np.maximum(slid - _CHANCE_TEXTURE * near, 0)
    return own, level, colour, noise_share


def _neighbour_correlation(residual: Array, axis: int) -> Array:
    along = residual.swapaxes(axis, -1)
    neighbours = _over_cells(along[..., 1:] * along[..., :-1])
    return np.maximum(neighbours / (_over_cells(along * along) + 1e-300), 0)


def _white_share(net: Array, observed: Array, axis: int) -> Array:
    """The share of the squares that is white along an axis, from fourth differences."""
    rough = np.diff(np.where(observed, net, np.nan), 4, axis=axis)
    white = _over_cells(np.fmax(rough * rough, 0)) / 70
    return np.minimum(white / (_over_cells(net * net * observed) + 1e-300), 1)


def _over_cells(landscapes: Array) -> Array:
    return landscapes.sum(axis=tuple(range(2, landscapes.ndim)))
