"""How a regression's error changes along its range."""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array

_FEWEST = 30
_RATES = np.linspace(-1.5, 1.5, 31)
_CLEAR = 6.0  # in log-likelihood; real errors have tails that make lesser trends by chance


@dataclass(frozen=True)
class ErrorProfile:
    """The variance as a multiple of its mean, at the deciles of the estimates."""

    estimates: Array
    factors: Array

    def factor(self, estimates: Array) -> Array:
        """On the standard error. Beyond the ends it stays as it is there."""
        return np.sqrt(np.interp(estimates, self.estimates, self.factors))


def fit_error_profile(estimates: Array, errors: Array) -> ErrorProfile:
    """Flat, unless the held-out `errors` clearly grow or shrink with the rank of the estimate."""
    count, squares = len(errors), errors**2
    ranks = np.sqrt(12) * (np.argsort(np.argsort(estimates)) / max(count - 1, 1) - 0.5)
    rate = 0.0
    if count >= _FEWEST and squares.any():
        tamed = np.minimum(squares, np.quantile(squares, 0.98)) + 1e-9 * squares.mean()
        likelihood = -count / 2 * np.log(np.exp(-np.outer(_RATES, ranks)) @ tamed)
        if likelihood.max() > likelihood[len(_RATES) // 2] + _CLEAR:
            rate = _RATES[likelihood.argmax()]
    shares = np.linspace(0, 1, 11)
    factors = np.exp(rate * np.sqrt(12) * (shares - 0.5)) / np.exp(rate * ranks).mean()
    return ErrorProfile(np.quantile(estimates, shares), factors)
