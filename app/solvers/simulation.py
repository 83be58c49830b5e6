"""Simulated spectra with known concentrations, for the demo, the tests and the benchmarks."""

from dataclasses import dataclass

import numpy as np

from app.solvers.types import Array

# (height, centre, width) of the two Gaussians in each of the SWANRF paper's four species.
_PAPER_EXCITATION = [
    [(0.8, 30, 30), (0.1, 60, 10)],
    [(0.5, 20, 20), (0.1, 50, 30)],
    [(0.8, 30, 15), (0.1, 60, 20)],
    [(0.3, 40, 10), (0.1, 20, 25)],
]
_PAPER_EMISSION = [
    [(0.6, 40, 10), (0.1, 60, 10)],
    [(0.8, 30, 10), (0.1, 70, 25)],
    [(0.7, 40, 20), (0.1, 60, 25)],
    [(0.5, 20, 10), (0.1, 50, 25)],
]
PAPER_STANDARDS = 7


@dataclass(frozen=True)
class SimulatedEems:
    excitation_nm: Array
    emission_nm: Array
    values: Array
    """(samples, excitation, emission)"""
    concentrations: Array
    """(samples, species)"""
    excitation: Array
    """(excitation, species)"""
    emission: Array
    """(emission, species)"""


@dataclass(frozen=True)
class SimulatedNir:
    wavelength_nm: Array
    values: Array
    """(samples, channels)"""
    concentrations: Array
    """(samples, 3)"""


def gaussian(x: Array, centre: float | Array, width: float | Array) -> Array:
    return np.exp(-0.5 * ((x - centre) / width) ** 2)


def swanrf_paper(seed: int, collinear: bool = False) -> SimulatedEems:
    """The SWANRF paper's simulation: seven standards of three species, and five unknowns that
    also hold a fourth.

    The paper prints the emission argument as 2j - 1; only 4j - 3 gives its condition number.
    It names no wavelengths, so the axes are offsets that keep clear of any scatter line.
    """
    ex, em = 2.0 * np.arange(1, 51) - 1, 4.0 * np.arange(1, 26) - 3
    excitation, emission = (
        np.column_stack([sum(h * gaussian(x, c, w) for h, c, w in bands) for bands in species])
        for x, species in ((ex, _PAPER_EXCITATION), (em, _PAPER_EMISSION))
    )
    if collinear:
        blend = emission[:, 3] + 2.4 * emission[:, 2]
        emission[:, 3] = blend / np.linalg.norm(blend)
    rng = np.random.default_rng(seed)
    concentrations = rng.uniform(size=(12, 4))
    concentrations[:PAPER_STANDARDS, 3] = 0
    values = np.einsum("kn,in,jn->kij", concentrations, excitation, emission)
    values += rng.normal(scale=0.005, size=values.shape)
    return SimulatedEems(249 + ex, 389 + em, values, concentrations, excitation, emission)


def nir_mixtures(seed: int, samples: int, channels: int = 350) -> SimulatedNir:
    """Absorbance of three analytes at 0.5-10 and five other constituents, with a drifting
    baseline and white noise. The seed fixes the pure spectra as well as the samples."""
    rng = np.random.default_rng(seed)
    wavelength = np.linspace(1100, 2498, channels)
    species, bands = 8, 6
    shapes = gaussian(
        wavelength,
        rng.uniform(1100, 2500, (species, bands, 1)),
        rng.uniform(15, 90, (species, bands, 1)),
    )
    pure = (rng.uniform(0.002, 0.02, (species, bands, 1)) * shapes).sum(axis=1)
    amounts = rng.uniform(0.5, 10, (samples, species))
    baseline = rng.normal(scale=0.02, size=(samples, 2)) @ np.vander(wavelength / 1800, 2).T
    values = 0.3 + amounts @ pure + baseline + rng.normal(scale=1e-3, size=(samples, channels))
    return SimulatedNir(wavelength, values, amounts[:, :3])
