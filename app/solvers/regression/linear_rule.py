"""A regression reduced to one coefficient a channel."""

from dataclasses import dataclass

from app.solvers.types import Array


@dataclass(frozen=True)
class LinearRule:
    coefficients: Array
    """(channels,)"""
    intercept: float

    def predict(self, spectra: Array) -> Array:
        return spectra @ self.coefficients + self.intercept
