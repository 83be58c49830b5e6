"""How errors in a sample's spectrum carry into a score, when the profiles are fitted as well.

To first order a score is a weighted sum of the sample's cells. Those weights, its net analyte
signal, follow from the Gauss-Newton equations. For a lone sample they give Olivieri and Faber's
sensitivity; in a batch they also credit what the other samples reveal about the interferents.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft2

from app.solvers.least_squares import restricted_inverse
from app.solvers.multiway.normal_equations import NormalEquations
from app.solvers.multiway.objective import Point, residual_blocks
from app.solvers.types import Array

_DAMPINGS = (1e-11, 1e-8, 1e-5)
_WEAK_SELECTIVITY = 0.2
# A fit absorbs more of a smooth error than it leaves in the residual. In measured mixtures the
# scores' errors are about twice what the residual's texture alone implies.
_ABSORBED = 4.0
_CHANCE_TEXTURE = 2.0


@dataclass(frozen=True)
class ScoreErrors:
    """Arrays of (samples, components asked for), in the units of the scores."""

    selectivity: Array
    """The length of the net analyte signal of a unit pattern, from 0 to 1."""
    noise_variance: Array
    """From the noise where the net analyte signal lies."""
    misfit_variance: Array
    """What the structure in the residual could add."""
    noise_share: Array
    """How much of the net analyte signal is itself noise. Near 1, nothing real tells the analyte
    from an interferent."""


def score_errors(point: Point, components: Array, *, start: int, baselines: Array) -> ScoreErrors:
    """For the samples from row `start` on, the error of a score less a multiple of earlier rows'.

    `baselines` (samples, components asked for, start) holds those multiples. It is how a
    calibration line enters, and must cancel the score, so that the free scale of a profile drops
    out.
    """
    count = point.scores.shape[1]
    inverse = np.broadcast_to(
        restricted_inverse(point.gram, point.free), (len(point.scores), count, count)
    )
    # leverage[k, a]: how score a of sample k follows the products of the patterns.
    leverage = point.scores[:, None, :, None] * inverse[:, components, None, :]
    leverage = leverage.reshape(len(inverse), len(components), -1)
    contrast = leverage[start:] - np.einsum("kal,laz->kaz", baselines, leverage[:start])
    first, second, products = _profile_responses(point)
    moved_products = contrast @ products
    total = inverse[start:, components, components] + (moved_products * contrast).sum(axis=2)

    # The profiles that one sample's residual has paid for: shared ones are paid for by all.
    own_count = 0 if point.free is None else int((~point.free[0]).sum())
    free_profiles = own_count / (len(inverse) - start) + (count - own_count) / len(inverse)
    parts = []
    for rows, residual, observed in residual_blocks(point.data, point.factors, start):
        at = slice(rows.start - start, rows.stop - start)
        scores = point.scores[rows, None, None, :]
        shifted = (scores @ moved_products[at].reshape(*contrast[at].shape[:2], count, count))[
            :, :, 0
        ]
        on_patterns = inverse[rows][:, components] + shifted @ inverse[rows]
        moved_first, moved_second = (
            np.einsum("inz,kaz->kain", way, contrast[at], optimize=True) for way in (first, second)
        )
        net = (point.first * on_patterns[:, :, None] - moved_first * scores) @ point.second.T
        net -= (point.first * scores) @ moved_second.swapaxes(2, 3)
        parts.append(_own_errors(net, residual[:, None], observed[:, None], free_profiles))
    return _score_errors(total, *(np.concatenate(each) for each in zip(*parts, strict=True)))


def lone_errors(net: Array, residual: Array, observed: Array, profiles: float) -> ScoreErrors:
    """For one sample whose residual has paid for so many pairs of profiles, from the net signals
    of unit patterns, (components, first, second)."""
    own, *rest = _own_errors(net[None], residual[None, None], observed[None, None], profiles)
    return _score_errors(own, own, *rest)


def _score_errors(
    total: Array, own: Array, level: Array, colour: Array, noise_share: Array
) -> ScoreErrors:
    total = np.maximum(total, own)
    selectivity = np.minimum(1 / np.sqrt(total + 1e-300), 1)
    others = (total - own) * np.median(level, axis=0)
    noise_share = noise_share * (selectivity < _WEAK_SELECTIVITY)
    variance = (own * level + others) / np.maximum(1 - noise_share, 0.03) ** 2
    return ScoreErrors(selectivity, variance, variance * (colour - 1), noise_share)


def score_variances(point: Point, components: Array) -> Array:
    """The variance of each sample's scores, (samples, components asked for), for fixed profiles."""
    count = point.scores.shape[1]
    inverse = np.broadcast_to(
        restricted_inverse(point.gram, None), (len(point.scores), count, count)
    )
    parts = []
    for rows, residual, observed in residual_blocks(point.data, point.factors):
        net = (inverse[rows][:, components] @ point.patterns).reshape(
            len(residual), -1, *residual.shape[1:]
        )
        own, level, colour, _ = _own_errors(
            net, residual[:, None], observed[:, None], count / len(inverse)
        )
        parts.append(own * level * colour)
    return np.concatenate(parts)


def _profile_responses(point: Point) -> tuple[Array, Array, Array]:
    """How both profile ways, (points, n, n²), and the patterns' products, (n², n²), respond."""
    count = point.scores.shape[1]
    equations = NormalEquations(point, bounded=False)
    directions = np.eye(count**2).reshape(count, count, -1)
    right = equations.short.coupling(directions), equations.long.coupling(directions)
    for damping in _DAMPINGS:
        if (steps := equations.solve(damping, right)) is not None:
            break
    else:
        steps = right[0] * np.nan, right[1] * np.nan
    products = np.tensordot(np.concatenate(right), np.concatenate(steps), axes=((0, 1), (0, 1)))
    first, second = steps[::-1] if equations.swapped else steps
    return first, second, products


def _own_errors(net: Array, residual: Array, observed: Array, profiles: float) -> tuple[Array, ...]:
    """The net signal's squared length; the noise variance where it lies; how many times more
    the residual would move the score than white noise of that size; its own share of noise."""
    cells = (-2, -1)
    noise_share = np.maximum(*(_white_share(net, observed, axis) for axis in cells))
    net = net * observed
    squares, residual_squares = net * net, residual * residual
    own = squares.sum(axis=cells) + 1e-300
    seen = observed.sum(axis=cells)
    fitted = np.minimum(profiles * sum(net.shape[-2:]), seen / 2)
    level = (squares * residual_squares).sum(axis=cells) / own * seen / np.maximum(seen - fitted, 1)
    # Sliding the residual under the net signal shows what an error of its texture does.
    power, residual_power = (np.abs(rfft2(each)) ** 2 for each in (net, residual))
    slid = (power * residual_power).sum(axis=cells) / (
        power.sum(axis=cells) * residual_squares.sum(axis=cells) + 1e-300
    )
    correlated = _correlation_length(residual, -1) * _correlation_length(residual, -2)
    colour = correlated + _ABSORBED * np.maximum(slid - _CHANCE_TEXTURE * correlated, 0)
    return own, level, colour, noise_share


def _correlation_length(residual: Array, axis: int) -> Array:
    """In cells, from the correlation of neighbours."""
    along = np.moveaxis(residual, axis, -1)
    neighbours = (along[..., 1:] * along[..., :-1]).sum(axis=(-2, -1))
    correlation = neighbours / ((along * along).sum(axis=(-2, -1)) + 1e-300)
    return 1 + 2 * np.maximum(correlation, 0)


def _white_share(net: Array, observed: Array, axis: int) -> Array:
    """The share of the squares that is white along an axis, from fourth differences."""
    if net.shape[axis] < 8:
        return np.zeros(net.shape[:2])
    rough = np.diff(np.where(observed, net, np.nan), 4, axis=axis)
    white = np.fmax(rough * rough, 0).sum(axis=(-2, -1)) / 70
    return np.minimum(white / ((net * net * observed).sum(axis=(-2, -1)) + 1e-300), 1)
