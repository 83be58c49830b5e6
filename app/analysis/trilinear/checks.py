"""Refusing what a multilinear method cannot resolve."""

from collections.abc import Iterable, Sequence

import numpy as np

from app.errors import InvalidInput
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid
from app.solvers.multiway.starts import room_in
from app.solvers.preprocessing.lost_cells import is_level
from app.solvers.types import Array

_FEWEST_POINTS = 3
MOST_PAIRS = 2_000_000  # of a point on the longest axis and one on another; each has n² equations


def dimensions(shape: Iterable[int]) -> str:
    return " by ".join(map(str, shape))


def check_resolvable(values: Array, samples: Sequence[SampleInfo]) -> None:
    if room_in(values.shape[1:]) < _FEWEST_POINTS:
        raise InvalidInput(
            "too_few_wavelengths",
            f"The samples have {dimensions(values.shape[1:])} points, and a multilinear model "
            f"needs at least {_FEWEST_POINTS} along two of the axes.",
        )
    for sample, landscape in zip(samples, values, strict=True):
        if np.isnan(landscape).all():
            raise InvalidInput(
                "empty_spectrum",
                f"Sample '{sample.id}' has no value outside the masked scatter. Leave it out, or "
                "mask less.",
            )
    if is_level(values).all():
        raise InvalidInput("no_signal", "Every sample is constant, so there is nothing to resolve.")


def check_size(grid: Grid) -> None:
    longest = max(grid.shape)
    if (pairs := longest * (sum(grid.shape) - longest)) > MOST_PAIRS:
        raise InvalidInput(
            "too_many_points",
            f"With {dimensions(grid.shape)} points, the longest axis times the sum of the others "
            f"is {pairs}, and the limit is {MOST_PAIRS}. Send the window around the analytes, or "
            "average neighbouring points.",
        )


def check_two_ways(method: str, grid: Grid) -> None:
    if len(grid.axes) > 2:
        raise InvalidInput(
            "too_many_ways",
            f"`{method}` takes one matrix for each sample, and these have {len(grid.axes)} axes. "
            "Use `parafac`.",
        )


def check_names(option: str, given: Iterable[str], ways: Sequence[str]) -> None:
    if unknown := [name for name in given if name not in ways]:
        raise InvalidInput(
            "unknown_axis",
            f"`{option}` names '{unknown[0]}'. With these spectra it takes {list(ways)}.",
        )
