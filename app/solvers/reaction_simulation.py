"""Simulated series of spectra with known concentrations: a reaction, and a chromatogram."""

from dataclasses import dataclass

import numpy as np

from app.solvers.resolution.schemes import parse_scheme
from app.solvers.simulation import gaussian
from app.solvers.types import Array

PAPER_RATES = ((0.8, 0.8), (0.8, 0.08), (0.8, 0.008))
"""The three experiments of Triadaphillou, Morris and Martin (ICA2003), per minute."""

# (height, centre, width) in nm. The paper only draws its spectra, so these are not its own.
OVERLAPPING_BANDS = (
    ((1.0, 330, 28), (0.35, 410, 22)),
    ((0.8, 375, 30), (0.45, 455, 24)),
    ((0.9, 425, 32), (0.3, 315, 20)),
    ((0.7, 490, 25), (0.4, 355, 18)),
)
DISTINCT_BANDS = (((1.0, 300, 14),), ((0.8, 380, 16),), ((0.9, 460, 15),), ((0.7, 520, 12),))
Bands = tuple[tuple[tuple[float, float, float], ...], ...]


@dataclass(frozen=True)
class SimulatedSeries:
    wavelength_nm: Array
    times: Array
    values: Array
    """(spectra, channels)"""
    concentrations: Array
    """(spectra, species)"""
    spectra: Array
    """(channels, species), per unit of concentration."""


def reaction(
    seed: int,
    rates: tuple[float, ...] = PAPER_RATES[1],
    *,
    scheme: str = "A->B->C",
    initial: tuple[float, ...] = (1.0,),
    times: Array | None = None,
    channels: int = 151,
    bands: Bands = OVERLAPPING_BANDS,
    noise: float = 0.002,
) -> SimulatedSeries:
    """A batch of up to four species. The seed sets only the noise, a share of the peak.

    By default 100 spectra follow it for five times the slowest step's time, closer at first.
    """
    steps = parse_scheme(scheme)
    if times is None:
        times = np.linspace(0, 1, 100) ** 2 * 5 / min(rates)
    start = np.zeros((len(times), len(steps.species)))
    start[:, : len(initial)] = initial
    amounts = steps.concentrations(np.array(rates), times, start)
    wavelength = np.linspace(250, 550, channels)
    spectra = np.column_stack(
        [sum(h * gaussian(wavelength, c, w) for h, c, w in species) for species in bands]
    )
    return _measured(seed, wavelength, times, amounts, spectra[:, : amounts.shape[1]], noise)


def elution(
    seed: int, species: int = 3, *, count: int = 100, channels: int = 151, noise: float = 0.002
) -> SimulatedSeries:
    """Overlapping peaks in order of elution. The seed sets their spectra too."""
    rng = np.random.default_rng(seed)
    wavelength, times = np.linspace(250, 550, channels), np.linspace(0, 10, count)
    centres = np.linspace(0, 10, species + 4)[2:-2]
    amounts = gaussian(times[:, None], centres, 5 / (species + 3)) * rng.uniform(0.5, 1, species)
    shape = (3, 1, species)
    bands = gaussian(wavelength[:, None], rng.uniform(260, 540, shape), rng.uniform(12, 35, shape))
    spectra = (rng.uniform(0.3, 1, shape) * bands).sum(axis=0)
    return _measured(seed, wavelength, times, amounts, spectra, noise)


def _measured(
    seed: int, wavelength: Array, times: Array, amounts: Array, spectra: Array, noise: float
) -> SimulatedSeries:
    clean = amounts @ spectra.T
    errors = np.random.default_rng([seed, 1]).normal(scale=noise * clean.max(), size=clean.shape)
    return SimulatedSeries(wavelength, times, clean + errors, amounts, spectra)
