"""Independent component analysis, with the spectra as sources and the channels as observations."""

import warnings
from itertools import combinations

import numpy as np

from app.solvers.columns import outer_rows, upright
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.principal import Principal
from app.solvers.types import Array

_FLAT = 1e-12  # a flat baseline has no variance to whiten by


def fastica(
    principal: Principal,
    species: int,
    *,
    contrast: str = "logcosh",
    seed: int = 0,
    max_iterations: int = 1000,
    tolerance: float = 1e-8,
) -> Bilinear:
    # Imported here, as it takes a second that no other job should pay.
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    white, whitener = _whitened(principal.loadings[:, :species])
    model = FastICA(
        whiten=False, fun=contrast, max_iter=max_iterations, tol=tolerance, random_state=seed
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(white)
    unmixing = whitener @ model.components_.T
    return _unmixed(principal, unmixing, model.n_iter_, model.n_iter_ < max_iterations)


def jade(
    principal: Principal, species: int, *, max_iterations: int = 1000, tolerance: float = 1e-8
) -> Bilinear:
    """Jacobi rotations that make the fourth-order cumulant matrices as diagonal as they can be.

    Cardoso and Souloumiac, IEE Proc. F 140 (1993) 362.
    """
    white, unmixing = _whitened(principal.loadings[:, :species])
    matrices = _cumulant_matrices(white)
    for sweep in range(1, max_iterations + 1):
        largest = 0.0
        for first, second in combinations(range(species), 2):
            on = matrices[:, first, first] - matrices[:, second, second]
            off = 2 * matrices[:, first, second]
            angle = np.arctan2(2 * on @ off, on @ on - off @ off) / 4
            turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            pair = [first, second]
            matrices[:, :, pair] = matrices[:, :, pair] @ turn
            matrices[:, pair] = turn.T @ matrices[:, pair]
            unmixing[:, pair] = unmixing[:, pair] @ turn
            largest = max(largest, abs(angle))
        if largest < tolerance:
            return _unmixed(principal, unmixing, sweep, True)
    return _unmixed(principal, unmixing, max_iterations, False)


def _whitened(loadings: Array) -> tuple[Array, Array]:
    centred = loadings - loadings.mean(axis=0)
    variances, directions = np.linalg.eigh(centred.T @ centred)
    whitener = directions * np.sqrt(len(centred) / np.maximum(variances, _FLAT))
    return centred @ whitener, whitener


def _cumulant_matrices(white: Array) -> Array:
    count, size = white.shape
    products = outer_rows(white)
    moments = (products.T @ products / count).reshape((size,) * 4)
    gaussian = np.multiply.outer(np.eye(size), np.eye(size))
    cumulants = moments - gaussian - gaussian.transpose(0, 2, 1, 3) - gaussian.transpose(0, 2, 3, 1)
    return cumulants.reshape(-1, size, size)


def _unmixed(principal: Principal, unmixing: Array, iterations: int, converged: bool) -> Bilinear:
    """Applied to the uncentred loadings, so that the spectra keep their means."""
    species = len(unmixing)
    spectra = principal.loadings[:, :species] @ unmixing
    amounts = principal.scores[:, :species] @ np.linalg.pinv(unmixing).T
    found = Bilinear(amounts, spectra, iterations, converged)
    return found.rescaled(found.spectrum_lengths() * upright(spectra))
