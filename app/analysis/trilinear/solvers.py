"""From a trilinear method's options to its solver."""

from collections.abc import Callable

from app.schemas import multiway_methods as options
from app.solvers.multiway.alternating import atld, swanrf
from app.solvers.multiway.dtld import dtld
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.types import Array, Progress, no_progress

_SOLVERS: dict[str, Callable[..., TrilinearFit]] = {
    "parafac": parafac,
    "swanrf": swanrf,
    "atld": atld,
    "dtld": dtld,
}
_NOT_FOR_SOLVERS = {"name", "components", "interferents", "scan_up_to"}


def solve(
    method: options.Trilinear, values: Array, components: int, progress: Progress = no_progress
) -> TrilinearFit:
    keywords = method.model_dump(exclude=_NOT_FOR_SOLVERS)
    return _SOLVERS[method.name](values, components, progress=progress, **keywords)
