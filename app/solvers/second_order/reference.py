"""The standards, reduced to what predicting needs however many there were."""

from dataclasses import dataclass, replace

import numpy as np

from app.solvers.multiway.compression import pseudo_samples
from app.solvers.multiway.misfit import Misfit
from app.solvers.multiway.trilinear import Factors
from app.solvers.statistics.line import Line
from app.solvers.types import Array, Indices

_SPARE_SAMPLES = 3
MOST_MISFIT = 0.01  # more than this is the standards' own fault, and their line shows it


@dataclass(frozen=True)
class Reference:
    samples: Array
    """Weighted combinations of the standards and backgrounds; NaN where none was observed."""
    profiles: list[Array]
    """Of every component expected in an unknown."""
    components: Array
    """Which of those is each analyte."""
    lines: list[Line]
    """One for each analyte, whose `solver` takes the scores of `samples`."""
    misfit: float
    """How far the standards are from trilinear, as a fraction of their signal."""
    noise: float
    """The variance of a cell of `samples`, in the standards that decide the profiles."""

    @property
    def count(self) -> int:
        """How many components are expected."""
        return self.profiles[0].shape[1]


def build_reference(
    weighted: Array,
    weights: Array,
    factors: Factors,
    components: Indices,
    lines: list[tuple[Indices, Line]],
    misfit: Misfit,
) -> Reference:
    """`factors` fit the `weighted` standards. Each line comes with the rows it was fitted to."""
    missing = np.isnan(weighted)
    filled = np.where(missing, factors.reconstruct(), weighted)
    hidden = missing.all(axis=0)
    filled[:, hidden] = 0
    samples, mixing = pseudo_samples(filled, factors.components + _SPARE_SAMPLES)
    samples[:, hidden] = np.nan
    to_scores = mixing / weights[:, None]
    return Reference(
        samples,
        list(factors.profiles),
        components,
        [replace(line, solver=line.solver @ to_scores[rows]) for rows, line in lines],
        min(usual_misfit(misfit, weights), MOST_MISFIT),
        float(np.average(misfit.residual / misfit.cells, weights=misfit.signal)),
    )


def usual_misfit(misfit: Misfit, weights: Array) -> float:
    """Zero unless some standard shows structure; then all count, the brightest most."""
    if not (misfit.structured.any() or misfit.pooled().structured[0]):
        return 0.0
    share = (misfit.smooth @ weights**-2) / (misfit.signal @ weights**-2)
    return float(np.sqrt(max(share, 0)))
