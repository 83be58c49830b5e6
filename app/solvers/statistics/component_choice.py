"""How many components the cross-validated errors justify, and whether they show any skill."""

from typing import Literal

import numpy as np
from scipy.special import fdtri

from app.solvers.types import Array

Skill = Literal["none", "weak", "useful"]

# The cross-validated error as a share of the references' standard deviation.
_NO_SKILL = 0.9
_WEAK_SKILL = 2 / 3


def root_mean_squares(errors: Array) -> Array:
    """Over the samples, which are the first axis."""
    return np.sqrt(np.mean(errors**2, axis=0))


def choose_count(errors: Array, *, samples: int, rule: str) -> int:
    return (
        int(errors.argmin()) + 1 if rule == "minimum" else haaland_thomas(errors, samples=samples)
    )


def haaland_thomas(errors: Array, *, samples: int) -> int:
    """The fewest components whose squared error an F test at 75 % cannot tell from the least.

    `errors` holds the root mean square error with 1, 2, ... components.
    """
    tolerated = errors.min() * np.sqrt(fdtri(samples, samples, 0.75))
    return int(np.argmax(errors <= tolerated)) + 1


def skill(error: float, *, spread: float, samples: int) -> Skill:
    """Compares the cross-validated error with that of always answering the mean."""
    if error >= _NO_SKILL * spread:
        return "none"
    could_be_chance = error * np.sqrt(fdtri(samples, samples, 0.95)) > spread
    return "weak" if could_be_chance or error > _WEAK_SKILL * spread else "useful"
