"""Global analysis: the misfit of a scheme's concentrations, with the spectra projected out."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import leastsq

from app.solvers.resolution.schemes import Scheme
from app.solvers.types import Array, Indices, Mask

_DEPENDENT = 1e-7  # profiles this close to a blend of the others count as one
_BEYOND = np.log(1e3)  # how far a parameter may go past what the data can show
_FINEST = 1e-6  # of the duration: shorter steps of time are taken for replicates
_PULL = 0.01  # too weak to move a determined parameter; keeps the others from running off


@dataclass(frozen=True)
class Batches:
    """Runs of one reaction. A known pure spectrum is a run of one spectrum at its start."""

    scheme: Scheme
    elapsed: Array
    """(samples,)"""
    run: Indices
    """(samples,)"""
    initial: Array
    """(runs, species)"""
    is_guess: Mask
    """(runs,): where the size of `initial` is to be fitted."""
    absorbs: Mask
    """(species,)"""
    references: Array
    """(samples, species); NaN where there is none."""


@dataclass(frozen=True)
class KineticModel:
    """Its parameters are the logarithms of the rate constants, and then of the guessed sizes."""

    batches: Batches
    scores: Array
    """The spectra on their principal components."""
    noise: float
    reference_error: float
    evaluations: "count[int]" = field(default_factory=count)

    @property
    def steps(self) -> int:
        return len(self.batches.scheme.steps)

    @cached_property
    def visible(self) -> tuple[float, float]:
        """The logarithms of the slowest and the fastest rate that the times can show."""
        times = np.unique(np.append(self.batches.elapsed, 0))
        shortest = max(np.diff(times).min(), _FINEST * times[-1])
        return float(np.log(0.3 / times[-1])), float(np.log(2 / shortest))

    @cached_property
    def bounds(self) -> Array:
        """(2, parameters)"""
        sizes = np.zeros((self.batches.is_guess.sum(), 2))
        return (np.vstack([[self.visible] * self.steps, sizes]) + np.array([-1, 1]) * _BEYOND).T

    def concentrations(self, parameters: Array) -> Array:
        batches, values = self.batches, np.exp(np.clip(parameters, *self.bounds))
        initial = batches.initial.copy()
        initial[batches.is_guess] *= values[self.steps :, None]
        rates = values[: self.steps]
        return batches.scheme.concentrations(rates, batches.elapsed, initial[batches.run])

    def unmixer(self, concentrations: Array) -> Array:
        """(absorbing species, samples): takes the data to the least-squares spectra."""
        absorbing = concentrations[:, self.batches.absorbs]
        heights = np.maximum(absorbing.max(axis=0), _DEPENDENT * concentrations.max())
        return np.linalg.pinv(absorbing / heights, rtol=_DEPENDENT) / heights[:, None]

    def misses(self, parameters: Array) -> tuple[Array, Array]:
        """Of the scores, and of the references."""
        amounts, known = self.concentrations(parameters), ~np.isnan(self.batches.references)
        fitted = amounts[:, self.batches.absorbs] @ (self.unmixer(amounts) @ self.scores)
        return self.scores - fitted, amounts[known] - self.batches.references[known]

    def residuals(self, parameters: Array) -> Array:
        next(self.evaluations)
        scores, references = self.misses(parameters)
        pull = _PULL * (parameters - self.bounds.mean(axis=0))
        return np.concatenate(
            [scores.ravel() / self.noise, references / self.reference_error, pull]
        )

    def chi_squared(self, parameters: Array) -> float:
        return float(np.sum(self.residuals(parameters) ** 2))

    def refined(self, parameters: Array, held: Array | None = None) -> Array:
        """The nearest least-squares fit that does not move in the direction `held`."""
        free = np.eye(len(parameters)) if held is None else null_space(held[None])
        if not free.size:
            return parameters
        # The optimiser's steps are relative to its variables, so those start at one.
        ones = np.ones(free.shape[1])
        moved = leastsq(
            lambda moved: self.residuals(parameters + free @ (moved - 1)),
            ones,
            full_output=True,  # or it warns on reaching `maxfev`
            ftol=1e-7,
            maxfev=60 * len(parameters),
            epsfcn=1e-13,
            factor=1,
            diag=ones,
        )[0]
        return np.clip(parameters + free @ (moved - 1), *self.bounds)
