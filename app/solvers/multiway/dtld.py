"""Direct trilinear decomposition. With one standard and one sample it is GRAM."""

from app.solvers.multiway.imputation import best_on_observed, completed
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.observations import observe
from app.solvers.multiway.starts import compressed, raw_starts
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.types import Array, Progress, no_progress


def dtld(values: Array, components: int, *, progress: Progress = no_progress) -> TrilinearFit:
    """Fits (samples, first, second). Both profile ways need at least `components` points."""
    data = observe(completed(values, components))
    progress(0.5)
    core = compressed(data, components)
    profiles = core.expand(next(raw_starts(core, components)))
    return best_on_observed(values, [(Point(data, UNCONSTRAINED, profiles).factors, 0, True)])
