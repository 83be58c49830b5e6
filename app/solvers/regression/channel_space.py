"""Many PLS1 models at once from X'X and X'y alone, at a cost that no sample adds to."""

from collections.abc import Callable

import numpy as np

from app.solvers.regression.engine import ROUNDING, combine, overlaps, reciprocal
from app.solvers.types import Array, Indices


def coefficient_steps(
    multiply: Callable[[Array], Array], gradient: Array, *, components: int
) -> tuple[Array, Indices]:
    """What each component adds to the coefficients, (models, components, channels), and how many
    components each model could give.

    `gradient` is each model's X'y, and `multiply` takes a row for each model to its product with
    that model's X'X. X and y are centred, and of about unit length.
    """
    models, channels = gradient.shape
    directions, images = np.zeros((2, models, components, channels))
    sizes = np.zeros((models, components, 1))
    counts = np.zeros(models, dtype=np.intp)
    for found in range(components):
        direction = gradient - combine(overlaps(images[:, :found], gradient), directions[:, :found])
        image = multiply(direction)
        variance = np.vecdot(direction, image)
        alive = (
            (counts == found)
            & (np.vecdot(gradient, gradient) > ROUNDING**2)
            & (variance > ROUNDING * np.vecdot(direction, direction))
        )
        if not alive.any():
            break
        counts += alive
        inverse = reciprocal(variance, alive)[:, None]
        directions[:, found], images[:, found] = direction, image * inverse
        sizes[:, found] = np.vecdot(direction, gradient)[:, None] * inverse
        gradient = gradient - sizes[:, found] * image
    directions *= sizes
    return directions, counts
