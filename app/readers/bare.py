"""Numbers without axes, laid out by the lengths of the axes that are given for them."""

import numpy as np

from app.errors import InvalidInput
from app.readers.orientation import orientation_needed
from app.readers.parts import Array
from app.schemas.uploads import Orientation


def samples_first(values: Array, points: int, orientation: Orientation | None) -> Array:
    """A matrix of one-way spectra, with one in each row."""
    ways: dict[Orientation, Array] = {"spectra_in_rows": values, "spectra_in_columns": values.T}
    return _the_one_that_fits(ways, (points,), orientation)


def excitation_first(values: Array, shape: tuple[int, int], given: Orientation | None) -> Array:
    """EEMs along the last two ways."""
    turned = np.swapaxes(values, -1, -2)
    return _the_one_that_fits(
        {"excitation_down": values, "excitation_across": turned}, shape, given
    )


def _the_one_that_fits(
    ways: dict[Orientation, Array], shape: tuple[int, ...], given: Orientation | None
) -> Array:
    fitting = [
        values
        for way, values in ways.items()
        if values.shape[-len(shape) :] == shape and (given == way or given not in ways)
    ]
    found = " × ".join(map(str, next(iter(ways.values())).shape))
    if len(fitting) > 1:
        raise orientation_needed(f"Its {found} values fit the axes either way round", *ways)
    if not fitting:
        raise InvalidInput(
            "shape_mismatch",
            f"It holds {found} values, and the axes have {' × '.join(map(str, shape))} points. "
            "Give a point for each value, and check `orientation`.",
        )
    return fitting[0]
