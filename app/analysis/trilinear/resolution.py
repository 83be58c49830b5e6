"""Resolving samples with a multilinear method, and choosing the count where none is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from app.analysis.trilinear.checks import check_size, check_two_ways, dimensions
from app.analysis.trilinear.shaping import Shaping, check_shapes, shaping_of
from app.analysis.trilinear.solvers import keywords, solve
from app.errors import InvalidInput
from app.schemas import multiway_methods as options
from app.schemas.spectra_set import Grid
from app.solvers.multiway.observations import Observations, observe
from app.solvers.multiway.parafac import fit_observations
from app.solvers.multiway.selection import Trial, choose_components, most_components, try_count
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.types import Array, Progress

_MOST_CHOSEN = 12
_TRIAL_ITERATIONS = 40

Method = TypeVar("Method", bound=options.Trilinear)


@dataclass(frozen=True)
class Resolution:
    values: Array
    data: Observations
    chosen: Trial
    scan: list[Trial]
    shaping: Shaping
    notes: list[str]

    def settled(self, method: Method) -> Method:
        """The options with what was chosen from the data."""
        chosen: dict[str, Any] = {
            "components": method.components or self.chosen.fit.factors.components
        }
        if self.shaping.smoothness:
            chosen["smoothness"] = self.shaping.smoothness
        return method.model_copy(update=chosen)


def resolve(
    values: Array,
    grid: Grid,
    method: options.Trilinear,
    *,
    fewest: int,
    fixed: bool,
    weights: Array | None = None,
    progress: Progress,
) -> Resolution:
    """With `fewest` components if `fixed`, and otherwise with as many more as the data need."""
    if not isinstance(method, options.Parafac):
        check_two_ways(method.name, grid)
    check_size(grid)
    check_shapes(method, grid)
    most = most_components(values.shape)
    if (asked := max(fewest, method.scan_up_to or 0)) > most:
        raise InvalidInput(
            "too_many_components",
            f"{asked} components were asked for, and {len(values)} sample(s) of "
            f"{dimensions(grid.shape)} points can resolve at most {most}. Ask for fewer, or add "
            "samples.",
        )
    data = observe(values)

    tried: list[Trial] = []
    count, notes = fewest, []
    if not fixed:
        chosen, tried = choose_components(
            data, _least_squares(data), fewest=fewest, most=min(most, _MOST_CHOSEN), weights=weights
        )
        count = chosen.fit.factors.components
        notes.append(f"{count} component(s) were chosen: one more would not be a real one.")
    shaping = shaping_of(method, grid, data, count)

    @cache
    def fit(count: int) -> TrilinearFit:
        def advance(fraction: float) -> None:
            progress(1 - 0.8 ** (count - fewest + fraction))

        if not isinstance(method, options.Parafac):
            return solve(method, values, count, advance)
        return fit_observations(
            data, count, shapes=shaping.shapes, progress=advance, **keywords(method)
        )

    if method.scan_up_to:
        tried = [try_count(data, fit(each)) for each in range(1, method.scan_up_to + 1)]
    return Resolution(values, data, try_count(data, fit(count)), tried, shaping, notes)


def _least_squares(data: Observations) -> Callable[[int], TrilinearFit]:
    """Only least squares gives residuals that can be compared between counts."""
    return lambda count: fit_observations(
        data, count, starts=2, tolerance=1e-4, max_iterations=_TRIAL_ITERATIONS
    )
