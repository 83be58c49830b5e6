"""What is known about a mixture, and the two least-squares steps that respect it."""

from dataclasses import dataclass, field

import numpy as np

from app.solvers.least_squares import solve_rows
from app.solvers.multiway.unimodal import nearest_unimodal
from app.solvers.resolution.nonnegative import shared_nonnegative
from app.solvers.types import Array, Mask

_CLOSURE_WEIGHT = 1e4  # leaves a gap too small to matter, and a Gram matrix that can be solved
_PINNED = 1e12
_MOST_TURNS = 200
_TINY = 1e-300


@dataclass(frozen=True)
class Constraints:
    nonnegative_concentrations: bool = True
    nonnegative_spectra: bool = True
    totals: Array | None = None
    """(samples,): closure."""
    present: Mask | None = None
    """(samples, species); false in a zero window."""
    unimodal: tuple[int, ...] = ()
    runs: tuple[slice, ...] = (slice(None),)
    """A unimodal profile has one peak in each."""
    known: dict[int, Array] = field(default_factory=dict)
    """Spectra by species. Only their shape is held."""

    def concentrations(self, gram: Array, right: Array, guess: Array) -> Array:
        """From S'S and D S."""
        closed_gram, closed_right = gram, right
        if self.totals is not None:
            weight = _CLOSURE_WEIGHT * gram.diagonal().mean()
            closed_gram, closed_right = gram + weight, right + weight * self.totals[:, None]
        if self.nonnegative_concentrations:
            found = shared_nonnegative(closed_gram, closed_right, guess, self.present)
        else:
            found = solve_rows(closed_gram, closed_right, self.present)
        # Each profile in turn is the best unimodal one, given the others.
        for species in 2 * self.unimodal:
            pull = (right[:, species] - found @ gram[species]) / (gram[species, species] + _TINY)
            found[:, species] = self._with_one_peak(found[:, species] + pull, species)
        return self._closed(found)

    def spectra(self, gram: Array, right: Array, guess: Array) -> Array:
        """From C'C and D'C. `guess` must hold a multiple of each known spectrum."""
        if not self.known:
            return self._free_spectra(gram, right, guess)
        held = list(self.known)
        others = [species for species in range(len(gram)) if species not in self.known]
        found, shapes = guess.copy(), np.column_stack(list(self.known.values()))
        if others:
            rest = right[:, others] - guess[:, held] @ gram[np.ix_(held, others)]
            found[:, others] = self._free_spectra(
                gram[np.ix_(others, others)], rest, found[:, others]
            )
        if self.totals is not None:  # closure takes the scale from the profiles
            rest = right[:, held] - found[:, others] @ gram[np.ix_(others, held)]
            normal = gram[np.ix_(held, held)] * (shapes.T @ shapes)
            sizes = solve_rows(normal, (rest * shapes).sum(axis=0)[None])[0]
            found[:, held] = np.where(sizes > 0, shapes * sizes, guess[:, held])
        return found

    def settled(self, concentrations: Array) -> Array:
        """Closure and unimodality each disturb the other a little, so they take turns."""
        if self.totals is None or not self.unimodal:
            return concentrations
        found = concentrations.copy()
        for _ in range(_MOST_TURNS):
            for species in self.unimodal:
                found[:, species] = self._with_one_peak(found[:, species], species)
            peaked, found = found, self._closed(found)
            if np.allclose(peaked, found, rtol=1e-9, atol=0):
                break
        return found

    def _free_spectra(self, gram: Array, right: Array, guess: Array) -> Array:
        if self.nonnegative_spectra:
            return shared_nonnegative(gram, right, guess)
        return solve_rows(gram, right)

    def _closed(self, concentrations: Array) -> Array:
        if self.totals is None:
            return concentrations
        sums = concentrations.sum(axis=1)
        return concentrations * (self.totals / np.where(sums > 0, sums, self.totals))[:, None]

    def _with_one_peak(self, profile: Array, species: int) -> Array:
        present = np.ones(len(profile), bool) if self.present is None else self.present[:, species]
        profile, weights = profile * present, np.where(present, 1.0, _PINNED)
        peaks = [nearest_unimodal(profile[run], weights[run]) for run in self.runs]
        return np.concatenate(peaks) * present
