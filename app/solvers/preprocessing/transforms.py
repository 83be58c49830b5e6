"""Transforms of (samples, channels). Each treats every spectrum by itself, given stored arrays.

A spectrum that a transform cannot take comes out with NaN.
"""

import numpy as np

from app.solvers.types import EPSILON, Array

_DARKEST = 1e-50  # reflectance; Kubelka-Munk takes its inverse, which is later squared


def standard_normal_variate(spectra: Array) -> Array:
    centred = spectra - spectra.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.vecdot(centred, centred) / (spectra.shape[1] - 1))
    flat = spread <= 16 * EPSILON * np.abs(spectra[:, 0])
    return centred / np.where(flat, np.nan, spread)[:, None]


def polynomials(axis: Array, order: int) -> Array:
    """Orthonormal rows, (order + 1, channels), that span the polynomials on the axis."""
    scaled = 2 * (axis - axis[0]) / (axis[-1] - axis[0]) - 1
    return np.linalg.qr(np.polynomial.chebyshev.chebvander(scaled, order))[0].T


def subtract_fit(spectra: Array, probes: Array, shapes: Array) -> Array:
    """Takes away each row of `shapes`, as much as the matching row of `probes` finds of it."""
    return spectra - spectra @ probes.T @ shapes


def end_line(axis: Array) -> tuple[Array, Array]:
    """The probes and shapes of the straight line through a spectrum's ends."""
    probes = np.zeros((2, len(axis)))
    probes[[0, 1], [0, -1]] = 1
    rising = (axis - axis[0]) / (axis[-1] - axis[0])
    return probes, np.array([1 - rising, rising])


def subtract_minimum(spectra: Array) -> Array:
    return spectra - spectra.min(axis=1, keepdims=True)


def scatter_model(reference: Array, baselines: Array) -> tuple[Array, Array]:
    """For `correct_scatter`: the probes of the reference and the baselines, and the baselines."""
    size = np.linalg.norm(reference) or 1.0
    probes = np.linalg.pinv(np.vstack([reference / size, baselines]), rtol=1e-10).T
    probes[0] /= size
    return probes, baselines


def correct_scatter(spectra: Array, probes: Array, baselines: Array) -> Array:
    """Fits spectrum = gain x reference + baseline, and undoes both. A gain must be positive."""
    gain = spectra @ probes[0]
    return subtract_fit(spectra, probes[1:], baselines) / np.where(gain > 0, gain, np.nan)[:, None]


def shift_and_scale(spectra: Array, centre: Array, factors: Array) -> Array:
    return (spectra - centre) * factors


def unit_variance(spectra: Array) -> tuple[Array, Array]:
    """The centre and factors of autoscaling. A channel that never varies gets a factor of zero."""
    centre, spread = spectra.mean(axis=0), spectra.std(axis=0, ddof=min(1, len(spectra) - 1))
    varies = spread > 16 * EPSILON * np.abs(centre)
    return centre, np.divide(1, spread, out=np.zeros_like(spread), where=varies)


def keep_channels(spectra: Array, channels: Array) -> Array:
    return spectra[:, channels]


def absorbance(spectra: Array, scale: Array) -> Array:
    """`scale` takes the values to fractions."""
    return -np.log10(np.where(spectra > 0, spectra * scale, np.nan))


def kubelka_munk(spectra: Array, scale: Array) -> Array:
    reflectance = np.where(spectra > _DARKEST, spectra * scale, np.nan)
    return (1 - reflectance) ** 2 / (2 * reflectance)


def kubelka_munk_of_absorbance(spectra: Array) -> Array:
    return np.cosh(np.log(10) * np.where(np.abs(spectra) < 50, spectra, np.nan)) - 1
