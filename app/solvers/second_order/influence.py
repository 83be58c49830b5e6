"""How errors in a sample's spectrum carry into a score, when the profiles are fitted as well.

To first order a score is a weighted sum of the sample's cells. Those weights, its net analyte
signal, follow from the Gauss-Newton equations. For a lone sample they give Olivieri and Faber's
sensitivity; in a batch they also credit what the other samples reveal about the interferents.
Constraints on the profiles are not credited.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.solvers.least_squares import restricted_inverse
from app.solvers.multiway.complete_equations import CompleteEquations
from app.solvers.multiway.normal_equations import NormalEquations
from app.solvers.multiway.objective import UNCONSTRAINED, Point, way_grams
from app.solvers.multiway.observations import residual_blocks
from app.solvers.multiway.trilinear import patterns
from app.solvers.second_order.separability import chance_share
from app.solvers.second_order.texture import (
    own_errors,
)
from app.solvers.types import Array

_DAMPINGS = (1e-11, 1e-8, 1e-5)
_WEAK_SELECTIVITY = 0.2
_FEWEST_WAVES = 4  # along a way, for its noise to be told from its signal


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
    responses, products = _profile_responses(point)
    moved_products = contrast @ products
    total = inverse[start:, components, components] + (moved_products * contrast).sum(axis=2)

    # The profiles that one sample's residual has paid for: shared ones are paid for by all.
    own_count = 0 if point.free is None else int((~point.free[0]).sum())
    free_profiles = own_count / (len(inverse) - start) + (count - own_count) / len(inverse)
    smooth = (np.array(point.data.slow_waves) >= _FEWEST_WAVES).tolist()
    parts = []
    for rows, residual, observed in residual_blocks(point.data, point.factors, start):
        at = slice(rows.start - start, rows.stop - start)
        scores = point.scores[rows, None, None, :]
        shifted = (scores @ moved_products[at].reshape(*contrast[at].shape[:2], count, count))[
            :, :, 0
        ]
        on_patterns = inverse[rows][:, components] + shifted @ inverse[rows]
        changes = [-np.tensordot(contrast[at], way, axes=1) * scores for way in responses]
        changes[0] += point.profiles[0] * on_patterns[:, :, None]
        net = _changed_landscapes(point, changes)
        parts.append(own_errors(net, residual[:, None], observed[:, None], free_profiles, smooth))
    own, level, colour, noise_share = (np.concatenate(each) for each in zip(*parts, strict=True))
    if own_count:
        by_chance = chance_share(point, components, own_count, np.maximum(total, 1) ** -0.5)
        noise_share = np.maximum(noise_share, np.minimum(level * by_chance, 1))
    return _score_errors(total, own, level, colour, noise_share)


def lone_errors(net: Array, residual: Array, observed: Array, profiles: float) -> ScoreErrors:
    """For one sample whose residual has paid for so many pairs of profiles, from the net signals
    of unit patterns, (components, first, second)."""
    one = net[None], residual[None, None], observed[None, None]
    own, *rest = own_errors(*one, profiles, [size >= 2 * _FEWEST_WAVES for size in net.shape[1:]])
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
        own, level, colour, _ = own_errors(
            net, residual[:, None], observed[:, None], count / len(inverse), smooth=()
        )
        parts.append(own * level * colour)
    return np.concatenate(parts)


def profile_steps(point: Point, rights: Sequence[Array]) -> list[Array]:
    """How the profiles follow some pulls, (pulls, points, n) in each way. NaN if singular."""
    equations = (
        CompleteEquations(point) if point.data.complete else NormalEquations(point, UNCONSTRAINED)
    )
    for damping in _DAMPINGS:
        if (steps := equations.solve(damping, rights)) is not None:
            return steps
    return [each * np.nan for each in rights]


def _profile_responses(point: Point) -> tuple[list[Array], Array]:
    """How each profile way, (n², points, n), and the patterns' products, (n², n²), respond."""
    count, rights = point.scores.shape[1], []
    for way, profiles in enumerate(point.profiles):
        overlap = way_grams(point.data, point.profiles, way) * profiles[:, None, :]
        right = overlap.transpose(1, 2, 0)[..., None] * np.eye(count)[:, None, None]
        rights.append(right.reshape(count**2, *profiles.shape))
    steps = profile_steps(point, rights)
    right, step = (np.concatenate(each, axis=1).reshape(count**2, -1) for each in (rights, steps))
    return steps, right @ step.T


def _changed_landscapes(point: Point, changes: Sequence[Array]) -> Array:
    """What changes of each way's profiles, (samples, asked for, points, n), add up to."""
    total = np.zeros((*changes[0].shape[:2], *point.data.weights.shape))
    for way, change in enumerate(changes):
        others = [each for at, each in enumerate(point.profiles) if at != way]
        view = np.moveaxis(total, 2 + way, 2)
        view += (change @ patterns(*others)).reshape(view.shape)
    return total
