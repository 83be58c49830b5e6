"""Resolving a set of EEMs with a trilinear method, and choosing the count where none is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from app.analysis.trilinear.solvers import solve
from app.errors import InvalidInput
from app.schemas import multiway_methods as options
from app.schemas.samples import SampleInfo
from app.solvers.multiway.objective import Observations, observe
from app.solvers.multiway.parafac import fit_observations
from app.solvers.multiway.selection import Trial, choose_components, most_components, try_count
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.types import Array, Progress

_MOST_CHOSEN = 12
_TRIAL_ITERATIONS = 40
_FEWEST_POINTS = 3


@dataclass(frozen=True)
class Resolution:
    values: Array
    data: Observations
    chosen: Trial
    scan: list[Trial]
    notes: list[str]


def check_resolvable(values: Array, samples: Sequence[SampleInfo]) -> None:
    if min(values.shape[1:]) < _FEWEST_POINTS:
        raise InvalidInput(
            "too_few_wavelengths",
            f"The EEMs have {values.shape[1]} by {values.shape[2]} wavelengths, and a trilinear "
            f"model needs at least {_FEWEST_POINTS} each way.",
        )
    for sample, landscape in zip(samples, values, strict=True):
        if np.isnan(landscape).all():
            raise InvalidInput(
                "empty_spectrum",
                f"Sample '{sample.id}' has no value outside the masked scatter. Leave it out, or "
                "mask less.",
            )
    if np.nanmax(values) == np.nanmin(values):
        raise InvalidInput("no_signal", "Every value is the same, so there is nothing to resolve.")


def resolve(
    values: Array,
    method: options.Trilinear,
    *,
    fewest: int,
    fixed: bool,
    weights: Array | None = None,
    progress: Progress,
) -> Resolution:
    """With `fewest` components if `fixed`, and otherwise with as many more as the data need."""
    most = most_components(values.shape)
    if (asked := max(fewest, method.scan_up_to or 0)) > most:
        raise InvalidInput(
            "too_many_components",
            f"{asked} components were asked for, and {len(values)} sample(s) of {values.shape[1]} "
            f"by {values.shape[2]} wavelengths can resolve at most {most}. Ask for fewer, or add "
            "samples.",
        )
    data = observe(values)

    @cache
    def fit(count: int) -> TrilinearFit:
        def advance(fraction: float) -> None:
            progress(1 - 0.8 ** (count - fewest + fraction))

        if not isinstance(method, options.Parafac):
            return solve(method, values, count, advance)
        keywords = method.model_dump(include=set(options.Parafac.model_fields) - _SHARED)
        return fit_observations(data, count, progress=advance, **keywords)

    tried: list[Trial] = []
    count, notes = fewest, []
    if not fixed:
        chosen, tried = choose_components(
            data, _least_squares(data), fewest=fewest, most=min(most, _MOST_CHOSEN), weights=weights
        )
        count = chosen.fit.factors.components
        notes.append(f"{count} component(s) were chosen: one more would not be a real one.")
    if method.scan_up_to:
        tried = [try_count(data, fit(each)) for each in range(1, method.scan_up_to + 1)]
    return Resolution(values, data, try_count(data, fit(count)), tried, notes)


_SHARED = set(options.Trilinear.model_fields)


def _least_squares(data: Observations) -> Callable[[int], TrilinearFit]:
    """Only least squares gives residuals that can be compared between counts."""
    return lambda count: fit_observations(
        data, count, starts=2, tolerance=1e-4, max_iterations=_TRIAL_ITERATIONS
    )
