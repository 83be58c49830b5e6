"""A fitted PLS1 model, as the few arrays that prediction needs."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.kernels import Constraint, centring_kernel, unconstrained
from app.solvers.types import Array


@dataclass(frozen=True)
class LatentModel:
    """Over the standards its scores are uncorrelated, with mean 0 and variance 1."""

    centre: Array
    """(channels,)"""
    rotations: Array
    """(components, channels): from a centred spectrum to its scores."""
    loadings: Array
    """(components, channels): from scores back to a centred spectrum."""
    response_mean: float
    response_loadings: Array
    """(components,)"""

    @property
    def components(self) -> int:
        return len(self.response_loadings)

    def project(self, spectra: Array) -> tuple[Array, Array]:
        """The scores, (samples, components), and the residual spectra that they leave."""
        residuals = spectra - self.centre
        scores = residuals @ self.rotations.T
        residuals -= scores @ self.loadings
        return scores, residuals

    def scores(self, spectra: Array) -> Array:
        """As `project` gives them, without a copy of the spectra."""
        return spectra @ self.rotations.T - self.rotations @ self.centre

    def estimate(self, scores: Array) -> Array:
        return self.response_mean + scores @ self.response_loadings

    def t_squared_at_zero(self, t_squared: Array, estimates: Array) -> Array:
        """The T² of the nearest scores whose estimate is zero."""
        mean, variance = self.response_mean, self.response_loadings @ self.response_loadings
        return np.maximum(t_squared + (mean**2 - (estimates - mean) ** 2) / variance, 0)


def fit_models(
    spectra: Array,
    response: Array,
    weights: Array,
    *,
    components: int,
    constraint: Constraint = unconstrained,
) -> list[LatentModel]:
    """One model for each row of `weights`, with fewer components where the data give no more."""
    kernel = centring_kernel(spectra, constraint)
    fits = fit_weighted(kernel, response, weights, components=components, keep_directions=True)
    rotations, shares = fits.rotations(), weights / weights.sum(axis=1, keepdims=True)
    models = []
    for at, (share, count) in enumerate(zip(shares, fits.counts, strict=True)):
        centre, weighted = share @ spectra, share * fits.scores[at, :count]
        models.append(
            LatentModel(
                centre=centre,
                rotations=rotations[at, :count],
                loadings=weighted @ spectra - np.outer(weighted.sum(axis=1), centre),
                response_mean=float(fits.means[at]),
                response_loadings=fits.response_loadings[at, :count],
            )
        )
    return models


def fit_model(
    spectra: Array, response: Array, *, components: int, constraint: Constraint = unconstrained
) -> LatentModel:
    """The model of all the samples."""
    everyone = np.ones((1, len(response)))
    return fit_models(spectra, response, everyone, components=components, constraint=constraint)[0]
