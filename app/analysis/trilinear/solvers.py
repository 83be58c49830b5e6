"""From a trilinear method's options to its solver."""

from collections.abc import Callable
from typing import Any

from app.schemas import multiway_methods as options
from app.solvers.multiway.alternating import atld, swanrf
from app.solvers.multiway.dtld import dtld
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.types import Array, Progress, no_progress

_SOLVERS: dict[str, Callable[..., TrilinearFit]] = {
    "swanrf": swanrf,
    "atld": atld,
    "dtld": dtld,
}
_NOT_FOR_SOLVERS = {"name", "components", "interferents", "scan_up_to"}
_SHAPES = {"unimodal", "smoothness"}


def solve(
    method: options.Trilinear, values: Array, components: int, progress: Progress = no_progress
) -> TrilinearFit:
    """With one of the methods that are not least squares."""
    return _SOLVERS[method.name](values, components, progress=progress, **keywords(method))


def keywords(method: options.Trilinear) -> dict[str, Any]:
    return method.model_dump(exclude=_NOT_FOR_SOLVERS | _SHAPES)
