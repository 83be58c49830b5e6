"""Whether limits of detection and quantitation mean anything for a regression."""

import numpy as np

from app.solvers.types import Array

# As shares of the highest reference.
_NEAR_ZERO = 0.2
_NEGATIVE = -0.05

_FEWEST_BLANKS = 0.02  # of the standards; a stray zero in a large library is not a blank
_QUANTITATION_MULTIPLE = 10


def has_detection_limits(references: Array, *, error: float) -> bool:
    """True for an amount whose standards reach down to about nothing.

    Without blanks, the error at zero is only inferred from richer samples. Where that would put
    most of the standards themselves below the LOQ, the model is one of a bulk property.
    """
    lowest, highest = references.min(), references.max()
    if not _NEGATIVE * highest <= lowest <= _NEAR_ZERO * highest:
        return False
    has_blanks = np.mean(references <= 0) >= _FEWEST_BLANKS
    return bool(has_blanks or _QUANTITATION_MULTIPLE * error < np.median(references))
