"""Components that a resolution has but the data do not."""

from typing import Any

import numpy as np

from app.solvers.least_squares import restricted_inverse
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.principal import ROUNDING, Noise
from app.solvers.types import Mask

_ABOVE_EDGE = 1.1


def collapsed_components(solution: Bilinear, noise: Noise) -> Mask:
    """Those that have vanished, repeat another or hold only noise.

    The model's singular values say how many, and the components' own signal says which.
    """
    amounts, spectra = solution.concentrations, solution.spectra
    roots: list[Any] = [np.linalg.qr(side, mode="r") for side in (amounts, spectra)]
    sizes = np.linalg.svd(roots[0] @ roots[1].T, compute_uv=False)
    sound = np.count_nonzero(sizes > max(_ABOVE_EDGE * noise.edge, ROUNDING * sizes[0]))
    doubt = sum(np.log(restricted_inverse(root.T @ root, None).diagonal()) for root in roots)
    return np.isin(np.arange(amounts.shape[1]), np.argsort(doubt, kind="stable")[sound:])
