"""Choosing among models by their errors on the same held-out samples, (models, samples)."""

import numpy as np

from app.solvers.types import Array, Mask

_MOST_WORSE = 1.15  # in size of error, for a simpler model to be preferred
_HOPELESS = 3.0  # standard errors
_FEWEST_TO_DROP = 12


def simplest_of_the_best(errors: Array) -> int:
    """The first model that is within one standard error of the best. They come simplest first."""
    sizes = _sizes(errors)
    close = (_deficits(errors, int(sizes.argmin())) <= 1) & (sizes <= _MOST_WORSE * sizes.min())
    return int(close.argmax())


def is_hopeless(errors: Array) -> Mask:
    """Which models are so far behind that the remaining samples need not be spent on them."""
    sizes = _sizes(errors)
    behind = (_deficits(errors, int(sizes.argmin())) > _HOPELESS) & (
        sizes > _MOST_WORSE * sizes.min()
    )
    return behind & (errors.shape[1] >= _FEWEST_TO_DROP)


def _sizes(errors: Array) -> Array:
    """Between the mean absolute and the root mean square error, so that a few wrong references
    cannot decide alone."""
    return np.sqrt(np.abs(errors).mean(axis=1)) * np.sqrt(np.linalg.norm(errors, axis=1))


def _deficits(errors: Array, best: int) -> Array:
    """Paired t statistics on absolute errors, which a few wild samples cannot dominate."""
    gaps = np.abs(errors) - np.abs(errors[best])
    return gaps.mean(axis=1) * np.sqrt(errors.shape[1]) / (gaps.std(axis=1) + 1e-300)
