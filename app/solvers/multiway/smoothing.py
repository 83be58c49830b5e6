"""How much smoothing a way's profiles gain from."""

import numpy as np
from scipy.linalg import solveh_banded

from app.solvers.multiway.trilinear import Factors, other_grams
from app.solvers.types import Array

_STRENGTHS = 10.0 ** np.arange(-6, 4.1, 0.25)  # against the data's hold on the strongest profile


def best_weight(factors: Factors, way: int, penalty: Array, noise: float) -> float:
    """The weight of a curvature penalty with the least expected error in the fitted signal
    (Mallows' Cp), from an unpenalised fit whose cells have the variance `noise`."""
    grams = [each.T @ each for each in factors.profiles]
    holds, mixing = np.linalg.eigh(other_grams(grams, way) * (factors.scores.T @ factors.scores))
    holds = np.maximum(holds, 1e-6 * holds[-1])
    # These mixtures of the profiles have independent errors, so each is smoothed on its own.
    mixtures = (factors.profiles[way] @ mixing).T
    # Nearly the penalty's eigenvalues: the first two belong to straight lines.
    angles = np.pi * np.maximum(np.arange(penalty.shape[1]) - 1, 0) / penalty.shape[1]
    curvatures = (2 - 2 * np.cos(angles)) ** 2

    def risk(weight: float) -> float:
        total = 0.0
        for hold, mixture in zip(holds, mixtures, strict=True):
            system = penalty * (weight / hold)
            system[0] += 1
            removed = mixture - solveh_banded(system, mixture, lower=True)
            freedom = (hold / (hold + weight * curvatures)).sum()
            total += hold * (removed @ removed) + 2 * noise * freedom
        return total

    return float(min([0.0, *(holds[-1] * _STRENGTHS)], key=risk))
