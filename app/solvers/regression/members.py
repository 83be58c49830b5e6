"""The members of an ensemble: PLS1 models of the same spectra under different weights."""

import numpy as np

from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.kernels import centring_kernel, gram_kernel
from app.solvers.types import Array

_MOST_AT_ONCE = 64  # enough for fast matrix products, few enough to stay in the cache
_FEWEST_AT_ONCE = 8
_SCORE_CELLS = 2**22


class Members:
    """A member is a row: its direction in the kernel's space, then its estimate of the mean
    spectrum. The mean of some rows is the row of their mean model."""

    def __init__(self, spectra: Array, response: Array, components: int) -> None:
        self._spectra, self._response, self._components = spectra, response, components
        self._centre, self._is_wide = spectra.mean(axis=0), len(spectra) <= spectra.shape[1]
        self._kernel = gram_kernel(spectra) if self._is_wide else centring_kernel(spectra)
        fitting = _SCORE_CELLS // (len(spectra) * components)
        self.at_once = max(min(fitting, _MOST_AT_ONCE), _FEWEST_AT_ONCE)

    def fit(self, weights: Array) -> tuple[Array, Array]:
        """A member for each row of `weights`, and its residuals at all the samples."""
        fits = fit_weighted(
            self._kernel, self._response, weights, components=self._components, keep_directions=True
        )
        levels = self._response.mean() - fits.residuals.mean(axis=1)
        return np.column_stack([fits.coefficients(), levels]), fits.residuals

    def in_channels(self, members: Array) -> tuple[Array, Array]:
        """Their coefficients, (members, channels), and their intercepts."""
        coefficients, levels = members[:, :-1], members[:, -1]
        if self._is_wide:
            coefficients = (coefficients - coefficients.mean(axis=1, keepdims=True)) @ self._spectra
        return coefficients, levels - coefficients @ self._centre
