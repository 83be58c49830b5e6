"""Simulated EEM assays with varied overlap, interferents, scatter and noise."""

from dataclasses import dataclass

import numpy as np

from app.solvers.columns import congruence
from app.solvers.preprocessing.scatter import offsets
from app.solvers.simulation import gaussian

HUMIC_EXCITATION_NM, HUMIC_EMISSION_NM = np.arange(240, 451, 5.0), np.arange(300, 601, 2.0)


@dataclass
class Assay:
    """The first `analytes` species are calibrated; the others are only in the unknowns."""

    excitation_nm: np.ndarray
    emission_nm: np.ndarray
    excitation: np.ndarray
    emission: np.ndarray
    analytes: int
    scatter: np.ndarray
    noise: float
    shot_noise: float
    rng: np.random.Generator

    def clean(self, concentrations):
        return np.einsum("kn,in,jn->kij", concentrations, self.excitation, self.emission)

    def measure(self, concentrations):
        signal = self.clean(concentrations)
        signal += self.scatter * self.rng.uniform(0.7, 1.4, (len(signal), 1, 1))
        spread = np.sqrt(self.noise**2 + self.shot_noise**2 * np.abs(signal))
        return signal + spread * self.rng.normal(size=signal.shape)

    def standards(self, count):
        concentrations = np.zeros((count, self.excitation.shape[1]))
        for analyte in range(self.analytes):
            concentrations[:, analyte] = np.roll(np.linspace(0.05, 1, count), 2 * analyte)
        return concentrations

    def unknowns(self, count):
        return self.rng.uniform(0.15, 0.95, (count, self.excitation.shape[1]))


def ridges(excitation_nm, emission_nm, *, height, width, shift=0.0):
    shares = {"rayleigh_1": 1, "raman_1": 0.03, "rayleigh_2": 0.3, "raman_2": 0.006}
    fading = (excitation_nm[0] / excitation_nm[:, None]) ** 2
    return sum(
        height * share * fading * gaussian(offsets(line, excitation_nm, emission_nm), shift, width)
        for line, share in shares.items()
    )


def random_assay(seed, *, analytes=None, interferents=None, scatter=None, shot_noise=None):
    """Every choice that is not given is drawn from the seed. Species peak at about 1."""
    rng = np.random.default_rng(seed)
    drawn = rng.integers(1, 4), rng.integers(0, 4), rng.random() < 0.6, rng.random() < 0.6
    analytes, interferents, scatter, shot_noise = (
        default if given is None else given
        for given, default in zip((analytes, interferents, scatter, shot_noise), drawn, strict=True)
    )
    count = analytes + interferents
    excitation_nm = np.arange(240, 341, rng.choice([4.0, 5.0]))
    emission_nm = np.arange(300, 501, rng.choice([2.0, 4.0]))
    spacing = rng.uniform(10, 25)

    def centres(middle, scale):
        return middle + scale * spacing * (rng.permutation(count) - (count - 1) / 2)

    ex, em = excitation_nm[:, None], emission_nm[:, None]
    excitation = gaussian(ex, centres(288, 0.6), rng.uniform(10, 20, count))
    excitation += rng.uniform(0, 0.6, count) * gaussian(ex, 235, rng.uniform(8, 16, count))
    peaks = centres(390, 1.0)
    emission = gaussian(em, peaks, rng.uniform(14, 26, count) * np.where(em > peaks, 1.4, 1))
    noise = 10 ** rng.uniform(-3, -2)
    bands = ridges(excitation_nm, emission_nm, height=rng.uniform(1, 8), width=rng.uniform(2, 5))
    return Assay(
        excitation_nm,
        emission_nm,
        excitation,
        emission,
        analytes,
        bands * scatter,
        noise,
        3 * noise * shot_noise,
        rng,
    )


def worst_congruence(first, second, true_first, true_second):
    """Of the planted component that is resolved worst."""
    alike = np.abs(congruence(first, true_first) * congruence(second, true_second))
    return alike.max(axis=0).min()


def humic_like(seed, samples, components=6):
    """43 x 151 EEMs like dissolved organic matter, with both Rayleigh bands missing: the values,
    and the planted excitation and emission."""
    rng = np.random.default_rng(seed)
    ex, em = HUMIC_EXCITATION_NM[:, None], HUMIC_EMISSION_NM[:, None]
    peaks = np.linspace(330, 500, components) + rng.uniform(-12, 12, components)

    def drawn(low, high):
        return rng.uniform(low, high, components)

    excitation = drawn(0.3, 1) * gaussian(ex, peaks - drawn(50, 110), drawn(12, 30))
    excitation += gaussian(ex, drawn(230, 265), drawn(12, 25))
    emission = gaussian(em, peaks, np.where(em < peaks, 1, 1.5) * drawn(18, 35))
    scores = rng.lognormal(0, 0.5, (samples, components))
    values = np.einsum("kn,in,jn->kij", scores, excitation, emission, optimize=True)
    values += rng.normal(scale=0.01, size=values.shape)
    values[:, (np.abs(em.T - ex) < 20) | (np.abs(em.T - 2 * ex) < 20)] = np.nan
    return values, excitation, emission
