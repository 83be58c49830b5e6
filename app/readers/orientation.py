"""Which axis of a matrix is excitation."""

import numpy as np

from app.errors import InvalidInput
from app.readers.parts import Array, Part, eem
from app.readers.source import Source
from app.schemas.uploads import Orientation

_RAYLEIGH_NM = 15  # scatter on the diagonal looks the same either way round
_TELLING_RATIO = 2
_TELLING_SHIFT_NM = 20


def oriented_eem(
    source: Source, down: Array, across: Array, values: Array, stated: Orientation | None = None
) -> Part:
    """`values` has a row for each of `down`."""
    orientation = source.hints.orientation or stated or _from_evidence(source, down, across, values)
    if orientation == "excitation_down":
        return eem(down, across, values)
    return eem(across, down, values.T)


def orientation_needed(seen: str, *choices: Orientation) -> InvalidInput:
    return InvalidInput(
        "orientation_needed",
        f"{seen}. Send the form field `orientation`: {' or '.join(choices)}.",
    )


def _from_evidence(source: Source, down: Array, across: Array, values: Array) -> Orientation:
    """Light is emitted at longer wavelengths than excite it, and people scan accordingly."""
    shift = down[:, np.newaxis] - across
    size = np.abs(np.nan_to_num(values, posinf=0, neginf=0))
    below, above = size[shift > _RAYLEIGH_NM].sum(), size[shift < -_RAYLEIGH_NM].sum()
    ends = np.array([down.min() - across.min(), down.max() - across.max()])
    ranges_tell = abs(ends.mean()) >= _TELLING_SHIFT_NM
    is_across = below > _TELLING_RATIO * above or (ranges_tell and ends.min() >= 0)
    is_down = above > _TELLING_RATIO * below or (ranges_tell and ends.max() <= 0)
    if is_across == is_down:
        raise orientation_needed(
            f"The matrix has {_span(across)} across and {_span(down)} down, and its values do not "
            "show which is excitation",
            "excitation_across",
            "excitation_down",
        )
    way, excitation = ("across", across) if is_across else ("down", down)
    source.notes.append(
        f"It was taken as an EEM with excitation {way}, {_span(excitation)}, since emission lies "
        "at longer wavelengths; `orientation` sets it."
    )
    return "excitation_across" if is_across else "excitation_down"


def _span(points: Array) -> str:
    return f"{points.min():g}–{points.max():g} nm"
