"""Boosting of PLS1 by AdaBoost.R2 with linear loss (Drucker, 1997).

AdaBoost.R2 ends at a round whose mean loss reaches 0.5, which PLS soon meets. Here that round is
dropped and a new run starts from even weights, until the rounds are spent. Each run has a random
stream of its own, so runs can be fitted side by side and give what they would one after another.
"""

from dataclasses import dataclass, field

import numpy as np

from app.solvers.regression.blocks import row_blocks
from app.solvers.regression.members import Members
from app.solvers.types import Array, Progress, no_progress

_HOPELESS_LOSS = 0.5
_EXACT = 1e-10  # an error, as a share of the response's deviation
_USUAL_RUN = 16  # rounds; a first guess, which bears on the speed alone


@dataclass(frozen=True)
class Boosted:
    coefficients: Array
    """(members, channels)"""
    intercepts: Array
    votes: Array
    rounds_dropped: int

    def predict(self, spectra: Array) -> Array:
        """The weighted median of the members' estimates."""
        medians = np.empty(len(spectra))
        for block in row_blocks(len(spectra), len(self.votes)):
            estimates = spectra[block] @ self.coefficients.T + self.intercepts
            order, rows = estimates.argsort(axis=1), np.arange(len(estimates))
            middle = (self.votes[order].cumsum(axis=1) >= self.votes.sum() / 2).argmax(axis=1)
            medians[block] = estimates[rows, order[rows, middle]]
        return medians


@dataclass
class _Run:
    random: np.random.Generator
    shares: Array | None
    """The samples' weights in the next round; None once the run has ended."""
    rounds: list[tuple[Array, float]] = field(default_factory=list)
    """Each round's member and its vote, which is zero if it was dropped."""


def fit_boosting(
    spectra: Array,
    response: Array,
    *,
    components: int,
    members: int,
    seed: int,
    progress: Progress = no_progress,
) -> Boosted:
    """`members` counts the rounds, dropped ones too. If all are dropped, plain PLS is left."""
    family, even = Members(spectra, response, components), np.full(len(response), 1 / len(response))
    floor = _EXACT * float(response.std()) or 1.0
    runs: list[_Run] = []
    while True:
        spent = np.cumsum([0, *(len(run.rounds) for run in runs)])
        unfinished = [at for at, run in enumerate(runs) if run.shares is not None]
        # A run matters only while it and those before it leave rounds to spend.
        active = [runs[at] for at in unfinished if spent[at + 1] < members]
        usual = (spent[-1] + _USUAL_RUN) / (len(runs) - len(unfinished) + 1)
        spare = int(np.ceil((members - spent[-1]) / usual)) - len(active)
        for _ in range(min(spare, family.at_once - len(active))):
            runs.append(_Run(np.random.default_rng([seed, len(runs)]), even))
            active.append(runs[-1])
        if not active:
            break
        progress(min(spent[-1] / members, 1))
        _advance(active, family, floor)
    rounds = [each for run in runs for each in run.rounds][:members]
    kept = [each for each in rounds if each[1]]
    rows, votes = zip(*(kept or [(family.fit(even[None])[0][0], 1.0)]), strict=True)
    return Boosted(*family.in_channels(np.array(rows)), np.array(votes), members - len(kept))


def _advance(runs: list[_Run], family: Members, floor: float) -> None:
    """One round of each run. An error below `floor` is rounding, and no loss."""
    shares = np.array([run.shares for run in runs])
    draws = [run.random.multinomial(len(own), own) for run, own in zip(runs, shares, strict=True)]
    fitted, residuals = family.fit(np.array(draws))
    errors = np.abs(residuals)
    errors[errors < floor] = 0
    losses = errors / np.maximum(errors.max(axis=1, keepdims=True), floor)
    mean_losses = np.clip(np.vecdot(shares, losses), _EXACT, _HOPELESS_LOSS)
    votes = np.log((1 - mean_losses) / mean_losses)
    shares *= np.exp(votes[:, None] * (losses - 1))
    shares /= shares.sum(axis=1, keepdims=True)
    for run, member, vote, own in zip(runs, fitted, votes.tolist(), shares, strict=True):
        run.rounds.append((member, vote))
        run.shares = own if vote else None
