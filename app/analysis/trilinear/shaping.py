"""From the options `unimodal` and `smoothness` to the shapes that the solver takes."""

from dataclasses import dataclass

import numpy as np

from app.analysis.trilinear.checks import check_names
from app.schemas.multiway_methods import Parafac, Trilinear
from app.schemas.spectra_set import Grid
from app.solvers.multiway.observations import Observations
from app.solvers.multiway.parafac import fit_observations
from app.solvers.multiway.shapes import Shape, curvature_penalty
from app.solvers.multiway.smoothing import best_weight


@dataclass(frozen=True)
class Shaping:
    shapes: dict[int, Shape]
    smoothness: dict[str, float]
    """With each `auto` as it was chosen."""


def check_shapes(method: Trilinear, grid: Grid) -> None:
    if isinstance(method, Parafac):
        check_names("unimodal", method.unimodal, grid.names)
        check_names("smoothness", method.smoothness, grid.names)


def shaping_of(method: Trilinear, grid: Grid, data: Observations, components: int) -> Shaping:
    """A smoothness is relative to the data's sum of squares, so it holds in any unit."""
    if not isinstance(method, Parafac):
        return Shaping({}, {})
    chooses = "auto" in method.smoothness.values()
    plain = fit_observations(data, components, starts=2) if chooses else None
    shapes, smoothness = {}, {}
    for way, axis in enumerate(grid.axes):
        if axis.name not in (*method.unimodal, *method.smoothness):
            continue
        penalty = curvature_penalty(np.array(axis.points))
        if (weight := method.smoothness.get(axis.name, 0.0)) == "auto":
            assert plain is not None
            noise = plain.residual_sum_of_squares / data.cells
            weight = best_weight(plain.factors, way, penalty, noise) / data.total
        shapes[way] = Shape(penalty * weight * data.total, axis.name in method.unimodal)
        smoothness[axis.name] = weight
    return Shaping(shapes, {name: smoothness[name] for name in method.smoothness})
