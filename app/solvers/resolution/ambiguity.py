"""Rotational ambiguity: how far the solutions that fit alike lie apart, and which suits the
reference concentrations."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
from scipy.special import stdtrit

from app.solvers.least_squares import restricted_inverse, solve_rows
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.cones import concentration_cones, spectrum_cones
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.principal import Noise
from app.solvers.resolution.references import FEWEST_DEGREES, reference_error
from app.solvers.resolution.rotations import Region
from app.solvers.resolution.starts import purest
from app.solvers.types import Array, Mask, Progress

MOST_SPECIES = 8
_MOST_SEARCHES = 50
_FAINT = 0.01
_PULL_TO_START = 1e-6  # settles what the references leave open


@dataclass(frozen=True)
class Knowledge:
    """All that may rule a rotation out."""

    constraints: Constraints
    noise: Noise
    references: Array
    """(samples and then known spectra, species); NaN where there is none."""

    @property
    def is_relative(self) -> Mask:
        """The species whose scale nothing fixes."""
        return np.asarray(~np.nan_to_num(self.references).any(axis=0)) & (
            self.constraints.totals is None
        )


def _rotated(solution: Bilinear, mixing: Array) -> Bilinear:
    spectra = np.linalg.solve(mixing, solution.spectra.T).T
    return replace(solution, concentrations=solution.concentrations @ mixing, spectra=spectra)


def unconstrained(values: Array, concentrations: Array) -> Bilinear:
    """The least-squares spectra, and what they read in the data. Clipping would bias both."""
    spectra = solve_rows(concentrations.T @ concentrations, values.T @ concentrations)
    return Bilinear(solve_rows(spectra.T @ spectra, values @ spectra), spectra)


def scaled_to_references(solution: Bilinear, knowledge: Knowledge) -> Bilinear:
    """Each profile as large as its references, unless closure has set the sizes."""
    if knowledge.constraints.totals is not None:
        return solution
    amounts = np.vstack([solution.concentrations, *_found_in_known(solution, knowledge).values()])
    wanted = np.linalg.norm(np.nan_to_num(knowledge.references), axis=0)
    found = np.linalg.norm(amounts * ~np.isnan(knowledge.references), axis=0)
    # A profile that is next to nothing at its references has yet to be rotated.
    found = np.maximum(found, _FAINT * np.abs(amounts).max(axis=0))
    is_set = (wanted > 0) & (found > 0)
    return solution.rescaled(np.divide(wanted, found, out=np.ones(len(found)), where=is_set))


def nearest_to_references(solution: Bilinear, knowledge: Knowledge) -> Bilinear:
    """The rotation that brings the concentrations closest to the references."""
    frame = _Frame(solution, knowledge)
    known, identity = ~np.isnan(frame.references), np.eye(len(frame.heights))
    # In hundredths of a profile's height, which the optimiser's tolerance suits.
    weights = 100 * known / np.sqrt(np.maximum(known.sum(axis=0), 1))
    targets = np.nan_to_num(frame.references)

    def misfit(flat: Array) -> tuple[float, Array]:
        mixing = flat.reshape(identity.shape)
        misses, shift = weights * (frame.amounts @ mixing - targets), mixing - identity
        size = np.sqrt(np.vdot(misses, misses) + _PULL_TO_START * np.vdot(shift, shift) + 1e-4)
        slope = frame.amounts.T @ (weights * misses) + _PULL_TO_START * shift
        return size / 100, slope.ravel() / size / 100

    mixing = frame.region(np.zeros((0, identity.size))).minimise(misfit)
    return _rotated(solution, frame.outside(mixing))


def extreme_solutions(
    solution: Bilinear, knowledge: Knowledge, progress: Progress
) -> list[Bilinear]:
    """The rotations that give the most and the least of each species in telling samples.

    In the spirit of Gemperline, Anal. Chem. 71 (1999) 5398, but for concentrations.
    """
    frame = _Frame(solution, knowledge)
    region, size = frame.region(frame.reference_bands()), len(frame.heights)
    amounts = frame.solution.concentrations
    probes = amounts[purest(amounts)]
    if 2 * size**2 > _MOST_SEARCHES:  # all the others together, and a contrast among them
        probes = np.array([np.ones(size), (-1.0) ** np.arange(size)]) @ probes / 2
    aims = list(product(range(size), [*probes, *-probes]))
    found = []
    for done, (species, probe) in enumerate(aims):
        mixing = region.minimise(partial(frame.amount, species, probe))
        found.append(_rotated(solution, frame.outside(mixing)))
        progress(done / len(aims))
    return found


def _found_in_known(solution: Bilinear, knowledge: Knowledge) -> dict[int, Array]:
    spectra = solution.spectra
    return {
        species: solve_rows(spectra.T @ spectra, known[None] @ spectra)[0]
        for species, known in knowledge.constraints.known.items()
    }


class _Frame:
    """The solution with profiles of height 1 and spectra of about that, as the optimiser needs."""

    def __init__(self, solution: Bilinear, knowledge: Knowledge) -> None:
        self.heights = np.abs(solution.concentrations).max(axis=0)
        scaled = solution.rescaled(1 / self.heights)
        size, noise = np.abs(scaled.spectra).max(), knowledge.noise
        self.solution = replace(scaled, spectra=scaled.spectra / size)
        self.noise = Noise(noise.deviation / size, noise.edge / size, noise.pattern / size)
        self.knowledge, self.references = knowledge, knowledge.references / self.heights
        spectra = self.solution.spectra
        self.gram = spectra.T @ spectra
        self.spread = restricted_inverse(self.gram, None)
        self.is_relative = knowledge.is_relative
        self.pure = _found_in_known(scaled, knowledge)
        self.amounts = np.vstack([scaled.concentrations, *self.pure.values()])

    def outside(self, mixing: Array) -> Array:
        return mixing * self.heights / self.heights[:, None]

    def amount(self, species: int, probe: Array, flat: Array) -> tuple[float, Array]:
        """A species in the sample `probe` after a rotation, and the gradient of that."""
        mixing = flat.reshape(self.spread.shape)
        found, slope = probe @ mixing[:, species], np.outer(probe, np.eye(len(probe))[species])
        if self.is_relative[species]:  # it is then stated for a spectrum of unit length
            inverse = np.linalg.pinv(mixing)
            row, gram = inverse[species], self.gram / self.gram[species, species]
            length = np.sqrt(row @ gram @ row)
            slope = length * slope - found / length * np.outer(row, inverse @ gram @ row)
            found *= length
        return float(found), slope.ravel()

    def region(self, bands: Array) -> Region:
        constraints, units = self.knowledge.constraints, np.eye(len(self.heights))
        if constraints.totals is None:
            held = [np.outer(unit, unit) for unit in units[self.is_relative]]
        else:
            held = [np.outer(unit, self.heights / self.heights.max()) for unit in units]
        return Region(
            concentration_cones(self.solution, constraints, self.pure, self.noise),
            spectrum_cones(self.solution, constraints, self.noise),
            np.reshape(held, (-1, units.size)),
            bands,
        )

    def reference_bands(self) -> Array:
        """For each species, the box round the 95 % confidence region of its regression."""
        units = np.eye(len(self.heights))
        bands = [np.zeros((0, units.size))]
        for species in np.flatnonzero(~np.isnan(self.references).all(axis=0)):
            known = ~np.isnan(self.references[:, species])
            rows, references = self.amounts[known], self.references[known, species]
            freedom = len(rows) - len(units)
            scatter = reference_error(rows[:, species] - references, freedom, references.max())
            error = max(scatter, self.noise.deviation * np.sqrt(self.spread[species, species]))
            _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
            reach = stdtrit(max(freedom, FEWEST_DEGREES), 0.975) * max(error, 1e-5)
            bands.append(np.kron(sizes[:, None] * directions / reach, units[species]))
        return np.vstack(bands)
