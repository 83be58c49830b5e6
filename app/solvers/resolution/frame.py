"""A solution and all that is known of it, on the scale that a search of rotations needs."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtrit

from app.solvers.least_squares import restricted_inverse, solve_rows
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.cones import concentration_cones, spectrum_cones
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.principal import Noise
from app.solvers.resolution.references import FEWEST_DEGREES, reference_error
from app.solvers.resolution.rotations import Region
from app.solvers.types import Array, Mask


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


def found_in_known(solution: Bilinear, knowledge: Knowledge) -> dict[int, Array]:
    spectra = solution.spectra
    return {
        species: solve_rows(spectra.T @ spectra, known[None] @ spectra)[0]
        for species, known in knowledge.constraints.known.items()
    }


class Frame:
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
        self.pure = found_in_known(scaled, knowledge)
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
