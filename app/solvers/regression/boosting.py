"""Boosting of PLS1 by AdaBoost.R2 with linear loss."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.latent_model import fit_models
from app.solvers.types import Array, Progress, no_progress


@dataclass(frozen=True)
class Boosted:
    coefficients: Array
    """(members, channels)"""
    intercepts: Array
    votes: Array
    rounds_dropped: int

    def predict(self, spectra: Array) -> Array:
        """The weighted median of the members' estimates."""
        estimates = spectra @ self.coefficients.T + self.intercepts
        order = estimates.argsort(axis=1)
        middle = (self.votes[order].cumsum(axis=1) >= self.votes.sum() / 2).argmax(axis=1)
        rows = np.arange(len(spectra))
        return estimates[rows, order[rows, middle]]


def fit_boosting(
    spectra: Array,
    response: Array,
    *,
    components: int,
    members: int,
    seed: int,
    progress: Progress = no_progress,
) -> Boosted:
    """A round whose mean loss reaches 0.5 is dropped, and the weights start afresh."""
    samples = len(response)
    random = np.random.default_rng(seed)
    shares = even = np.full(samples, 1 / samples)
    kept, dropped = [], 0

    def fit(weights: Array) -> tuple[Array, float]:
        model = fit_models(spectra, response, weights[None], components=components)[0]
        own = model.response_loadings @ model.rotations
        return own, model.response_mean - float(model.centre @ own)

    for done in range(members):
        own, intercept = fit(random.multinomial(samples, shares).astype(float))
        errors = np.abs(spectra @ own + intercept - response)
        if errors.max() <= 1e-10 * response.std():
            kept = [(own, intercept, 1.0)]
            break
        losses = errors / errors.max()
        loss = shares @ losses
        if loss >= 0.5:
            shares, dropped = even, dropped + 1
        else:
            beta = max(loss / (1 - loss), 1e-12)
            kept.append((own, intercept, -np.log(beta)))
            shares = shares * beta ** (1 - losses)
            shares /= shares.sum()
        progress((done + 1) / members)
    coefficients, intercepts, votes = map(
        np.array, zip(*(kept or [(*fit(even), 1.0)]), strict=True)
    )
    return Boosted(coefficients, intercepts, votes, dropped)
