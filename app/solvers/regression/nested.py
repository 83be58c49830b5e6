"""Cross-validating several training sets of the same samples at once, on one Gram matrix."""

import numpy as np

from app.solvers.regression.engine import fit_weighted
from app.solvers.regression.kernels import gram_kernel
from app.solvers.types import Array, Indices


def nested_errors(spectra: Array, response: Array, folds: Indices, *, components: int) -> Array:
    """(sets, components): each set's root mean square error with 1, 2, ... components.

    `folds` is (sets, samples): a sample's fold within that set, or -1 where it is not in it.
    """
    kernel, errors = gram_kernel(spectra), np.empty((len(folds), components))
    for own, labels in zip(errors, folds, strict=True):
        left_out = labels == np.arange(labels.max() + 1)[:, None]
        fits = fit_weighted(kernel, response, ~left_out & (labels >= 0), components=components)
        models, rows = np.nonzero(left_out)
        own[:] = np.sqrt(
            np.mean((fits.predictions(models, rows) - response[rows, None]) ** 2, axis=0)
        )
    return errors
