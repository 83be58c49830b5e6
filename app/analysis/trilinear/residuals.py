"""Where a multilinear model misses: in which samples, and where along each axis."""

from collections.abc import Sequence

import numpy as np

from app.analysis.wording import quoted
from app.schemas.base import Reason
from app.schemas.multiway_reports import AxisResiduals, SampleDiagnostics
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid
from app.solvers.multiway.compression import unfolding
from app.solvers.multiway.misfit import Misfit
from app.solvers.multiway.observations import Model, Observations, residual_blocks
from app.solvers.types import Array

_OUTLIER_RATIO = 4.0
_OUTLIER_MISFIT = 0.02


def by_sample(
    samples: Sequence[SampleInfo], misfit: Misfit, leverages: Array, weights: Array
) -> list[SampleDiagnostics]:
    """`weights` are the factors that the samples were multiplied by before they were fitted."""
    limit = max(_OUTLIER_RATIO * np.median(misfit.relative), _OUTLIER_MISFIT)
    # A faint sample has a large relative misfit without being odd.
    smooth = misfit.smooth / weights**2
    outliers = (misfit.relative > limit) & (smooth > _OUTLIER_RATIO**2 * np.median(smooth))
    return [
        SampleDiagnostics(
            sample_id=sample.id, leverage=lever, residual_sum_of_squares=squares, outlier=odd
        )
        for sample, lever, squares, odd in zip(
            samples,
            leverages.tolist(),
            (misfit.residual / weights**2).tolist(),
            outliers.tolist(),
            strict=True,
        )
    ]


def along_axes(grid: Grid, data: Observations, model: Model, weights: Array) -> list[AxisResiduals]:
    """In the unit of the signal, before the samples were multiplied by their `weights`."""
    squares, counts = np.zeros(grid.shape), np.zeros(grid.shape)
    for rows, residual, observed in residual_blocks(data, model):
        squares += np.tensordot(weights[rows] ** -2, residual * residual, axes=1)
        counts += observed.sum(axis=0)
    found = []
    for way, axis in enumerate(grid.axes):
        sums, cells = (unfolding(each, way).sum(axis=1).tolist() for each in (squares, counts))
        sizes = [(s / n) ** 0.5 if n else None for s, n in zip(sums, cells, strict=True)]
        found.append(AxisResiduals(**vars(axis), root_mean_square=sizes))
    return found


def outlier_warnings(samples: Sequence[SampleDiagnostics]) -> list[Reason]:
    outliers = quoted(each.sample_id for each in samples if each.outlier)
    message = f"The model describes these samples far worse than the rest: {outliers}."
    return [Reason(code="outlying_spectrum", message=message)] if outliers else []
