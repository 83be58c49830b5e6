"""A solution's constraints as linear conditions on its rotations."""

import numpy as np

from app.solvers.least_squares import restricted_inverse
from app.solvers.regression.subspace import evenly
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.principal import Noise
from app.solvers.resolution.rotations import Cone
from app.solvers.types import Array

_NOISE_MULTIPLE = 4.5  # hundreds of values may lie at zero, and none should break it by chance
_PATTERN_MULTIPLE = 2.0
_LEAST_BLUR = 1e-4  # of a profile's height
_ROOM = 1.2
# Fewer conditions only widen the region, and bound the work.
_EVEN_ROWS, _LOWEST_ROWS, _FLANK_ROWS = 60, 15, 12


def concentration_cones(
    solution: Bilinear, constraints: Constraints, pure: dict[int, Array], noise: Noise
) -> list[Cone]:
    """`pure` holds what the solution finds in each known spectrum."""
    amounts, cones = solution.concentrations, []
    blur = _blur(amounts, solution.spectra, noise)
    above_zero = _telling(amounts) if constraints.nonnegative_concentrations else amounts[:0]
    for species in range(amounts.shape[1]):
        zero = amounts[:0]
        if constraints.present is not None:
            zero = _telling(amounts[~constraints.present[:, species]])
        zero = np.vstack([zero, *(row for other, row in pure.items() if other != species)])
        runs = constraints.runs if species in constraints.unimodal else ()
        flanks = [_flanks(amounts[run], species) for run in runs]
        cones.append(_cone(np.vstack([above_zero, zero, -zero, *flanks]), blur, species))
    return cones


def spectrum_cones(solution: Bilinear, constraints: Constraints, noise: Noise) -> list[Cone]:
    spectra = solution.spectra
    blur = _blur(spectra, solution.concentrations, noise)
    rows = _telling(spectra) if constraints.nonnegative_spectra else spectra[:0]
    return [_cone(rows, blur, species) for species in range(spectra.shape[1])]


def _blur(profiles: Array, others: Array, noise: Noise) -> Array:
    variance = (_NOISE_MULTIPLE * noise.deviation) ** 2
    variance += (_PATTERN_MULTIPLE * noise.pattern) ** 2 / len(profiles)
    least = np.diag((_LEAST_BLUR * np.abs(profiles).max(axis=0)) ** 2)
    return variance * restricted_inverse(others.T @ others, None) + least


def _cone(rows: Array, blur: Array, species: int) -> Cone:
    """Wide enough for the solution itself, where the data break a constraint beyond their noise."""
    worst = -rows[:, species].min(initial=0) / np.sqrt(blur[species, species])
    return Cone(rows, blur * max(1, _ROOM * worst) ** 2)


def _telling(rows: Array) -> Array:
    """An even selection, and the rows that hold least of each species for their size."""
    if len(rows) <= _EVEN_ROWS:
        return rows
    sizes = np.linalg.norm(rows, axis=1, keepdims=True)
    lowest = np.argsort(rows / (sizes + 0.05 * sizes.max()), axis=0)[:_LOWEST_ROWS]
    return rows[np.union1d(evenly(np.arange(len(rows)), _EVEN_ROWS), lowest)]


def _flanks(amounts: Array, species: int) -> Array:
    """Steps that must rise towards the peak. Its upper half is left free, as the peak may move."""
    profile = amounts[:, species]
    high = np.flatnonzero(profile >= profile.max() - np.ptp(profile) / 2)
    sides = np.arange(high[0] + 1), np.arange(len(profile) - 1, high[-1] - 1, -1)
    steps = [np.diff(amounts[evenly(side, _FLANK_ROWS)], axis=0) for side in sides]
    return np.vstack(steps) / np.sqrt(2)
