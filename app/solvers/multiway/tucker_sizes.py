"""How large a Tucker core the data need."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import pairwise, starmap

from app.solvers.multiway.gauss_newton import EXACT
from app.solvers.multiway.observations import Observations
from app.solvers.multiway.tucker import TuckerFit, tucker
from app.solvers.types import Progress, no_progress

MOST_CORE = 2000  # the product of the sizes of the axes
_MOST_CHOSEN = 12
_ABOVE_NOISE = 4.0  # times what as many further parameters would take of pure noise
_SHARP_DROP = 5.0
_PLAIN = 1e-3  # of the sum of squares

Sizes = tuple[int, ...]


def attainable(sizes: Sequence[int]) -> Sizes:
    """No way can have more independent profiles than the product of the other ways' sizes."""
    return tuple(min(size, math.prod(sizes) // size) for size in sizes)


def choose_sizes(
    data: Observations, given: Mapping[int, int], progress: Progress = no_progress
) -> Sizes:
    """The sizes of all ways, the samples' first. Those `given` by position are kept if possible.

    The free ways grow together while that takes more than noise, and then each gives back what it
    does not need. Real residuals only dwindle, so a profile counts only if it takes a plain share
    of the signal, or far more than the next one would.
    """
    shape = (len(data.unfolded), *data.weights.shape)
    fits: list[TuckerFit] = []

    @cache
    def loss(sizes: Sizes) -> float:
        progress(1 - 0.9 ** len(fits))
        guide = min(fits, key=lambda fit: fit.residual_sum_of_squares).model if fits else None
        fits.append(tucker(data, sizes, tolerance=1e-3, max_iterations=20, guide=guide))
        return fits[-1].residual_sum_of_squares

    def parameters(sizes: Sizes) -> int:
        return math.prod(sizes) + sum(s * (n - s) for s, n in zip(sizes, shape, strict=True))

    def gain(small: Sizes, large: Sizes) -> float:
        return loss(small) - loss(large)

    def chance(small: Sizes, large: Sizes) -> float:
        noise = loss(large) / max(data.cells - parameters(large), 1)
        further = parameters(large) - parameters(small)
        return _ABOVE_NOISE * noise * further + 100 * EXACT * data.total

    def counts(small: Sizes, large: Sizes, next_gain: float) -> bool:
        bar = min(_SHARP_DROP * next_gain, _PLAIN * data.total)
        return gain(small, large) > max(bar, chance(small, large))

    path = [attainable([given.get(way, 1) for way in range(len(shape))])]
    for count in range(2, max(_MOST_CHOSEN, *given.values(), 0) + 1):
        sizes = attainable([given.get(way, min(count, n)) for way, n in enumerate(shape)])
        if sizes == path[-1] or math.prod(sizes[1:]) > MOST_CORE or parameters(sizes) >= data.cells:
            break
        path.append(sizes)
        if not counts(path[-2], sizes, next_gain=0):
            break
    # Where no larger core was tried, the residual that is left bounds what one could take.
    next_gains = [*starmap(gain, pairwise(path)), loss(path[-1])]
    real = (at for at in range(1, len(path)) if counts(path[at - 1], path[at], next_gains[at]))
    last = max(real, default=0)
    chosen = path[last]
    for way in sorted(set(range(len(shape))) - set(given)):
        while chosen[way] > 1:
            fewer = attainable([size - (at == way) for at, size in enumerate(chosen)])
            if counts(fewer, chosen, next_gains[last]):
                break
            chosen = fewer
    return chosen
