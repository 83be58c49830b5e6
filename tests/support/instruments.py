"""Simulated NIR samples with noisy references, as several instruments would measure them."""

import numpy as np
from scipy.interpolate import CubicSpline

from app.solvers.simulation import nir_mixtures
from tests.support.payloads import one_way

STANDARDS, PAIRED, FRESH, TEST = range(60), range(0, 60, 3), range(60, 80), range(80, 180)
REFERENCE_ERROR = 0.1


class Lab:
    def __init__(self, seed=3):
        data = nir_mixtures(seed, samples=TEST.stop, channels=120)
        self.axis, self.values = data.wavelength_nm, data.values
        noise = np.random.default_rng(seed).normal(0, REFERENCE_ERROR, (TEST.stop, 2))
        self.references = 20 + data.concentrations[:, :2] + noise

    def measure(self, rows, *, known=True, gain=1, ripple=0, shift_nm=0, axis=None, **fields):
        """`known` is True for the references, None for none, or values of its own."""
        axis = self.axis if axis is None else axis
        values = gain * CubicSpline(self.axis, self.values[rows], axis=1)(axis + shift_nm)
        values += ripple * np.sin(axis / 40)
        known = self.references[rows] if known is True else known
        return one_way(axis, values, known, "ab", **{"id": [f"s{row}" for row in rows]} | fields)
