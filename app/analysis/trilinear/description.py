"""What is reported about a resolved set of samples."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.analysis.trilinear import residuals
from app.analysis.trilinear.resolution import Resolution
from app.analysis.wording import that_apply
from app.schemas.base import Reason
from app.schemas.multiway_reports import (
    AxisProfiles,
    Profiles,
    TrilinearDiagnostics,
    TrilinearFigures,
)
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid
from app.solvers.columns import lengths
from app.solvers.multiway import diagnostics as signs
from app.solvers.multiway.observations import Observations
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.selection import Trial
from app.solvers.multiway.trilinear import Factors
from app.solvers.regression.folds import count_of, deal_folds, independent_units
from app.solvers.types import Array

_LOW_CORE_CONSISTENCY = 50
_VANISHED = 1e-6


def profiles(factors: Factors, grid: Grid, samples: Sequence[SampleInfo]) -> Profiles:
    """A way may have any number of profiles."""
    listed = [way.T.tolist() for way in factors.profiles]
    found = Profiles(sample_ids=[sample.id for sample in samples], scores=factors.scores.T.tolist())
    if grid.kind == "eem":
        excitation_nm, emission_nm = (axis.points for axis in grid.axes)
        return found.model_copy(
            update={"excitation_nm": excitation_nm, "emission_nm": emission_nm}
            | dict(zip(grid.names, listed, strict=True))
        )
    axes = [
        AxisProfiles(**vars(axis), profiles=each)
        for axis, each in zip(grid.axes, listed, strict=True)
    ]
    return found.model_copy(update={"axes": axes})


def figures(data: Observations, trial: Trial) -> TrilinearFigures:
    fit = trial.fit
    return TrilinearFigures(
        components=fit.factors.components,
        converged=fit.converged,
        iterations=fit.iterations,
        residual_sum_of_squares=fit.residual_sum_of_squares,
        explained_variance_percent=100 * (1 - fit.residual_sum_of_squares / data.total),
        core_consistency=signs.core_consistency(data, fit.factors),
    )


def diagnostics(
    resolution: Resolution,
    grid: Grid,
    samples: Sequence[SampleInfo],
    *,
    weights: Array | None = None,
) -> TrilinearDiagnostics:
    """`weights` are the factors that the samples were multiplied by before they were resolved."""
    fit, misfit = resolution.chosen.fit, resolution.chosen.misfit
    weights = np.ones(len(samples)) if weights is None else weights
    return TrilinearDiagnostics(
        starts=fit.starts,
        agreeing_starts=fit.agreeing_starts,
        degeneracy=signs.degeneracy(fit.factors),
        split_half_congruence=_split_half(resolution, samples),
        samples=residuals.by_sample(samples, misfit, signs.leverages(fit.factors.scores), weights),
        residuals=residuals.along_axes(grid, resolution.data, fit.factors, weights),
        scan=[figures(resolution.data, trial) for trial in resolution.scan],
    )


def _split_half(resolution: Resolution, samples: Sequence[SampleInfo]) -> float | None:
    values, factors = resolution.values, resolution.chosen.fit.factors
    units = independent_units(factors.scores, [sample.group for sample in samples])
    if count_of(units) < max(signs.FEWEST_TO_SPLIT, 2 * factors.components):
        return None
    return signs.split_half(
        deal_folds(units, 4),
        lambda rows: (
            parafac(
                values[rows],
                factors.components,
                starts=1,
                tolerance=1e-4,
                max_iterations=30,
                guide=replace(factors, scores=factors.scores[rows]),
            ).factors
        ),
    )


def warnings(
    factors: Factors, overall: TrilinearFigures, details: TrilinearDiagnostics
) -> list[Reason]:
    sizes = lengths(factors.scores)
    split_half = details.split_half_congruence
    signs_of_trouble = {
        "not_converged": not overall.converged
        and "The fit did not converge. Try fewer components, or allow more iterations.",
        "degenerate": details.degeneracy < signs.DEGENERATE
        and "Two components cancel each other, so their profiles mean nothing. Try fewer "
        "components, or `nonnegative`.",
        "vanished_component": sizes.min() < _VANISHED * sizes.max()
        and "A component explains nothing. The data hold fewer components.",
        "low_core_consistency": (overall.core_consistency or 0) < _LOW_CORE_CONSISTENCY
        and f"Core consistency is below {_LOW_CORE_CONSISTENCY}: there may be too many "
        "components, or the data are not trilinear.",
        "unstable_profiles": split_half is not None
        and split_half < signs.SPLIT_HALF_AGREEMENT
        and "Two halves of the samples do not give the same profiles.",
        "single_best_start": details.starts > 2
        and details.agreeing_starts == 1
        and "Only one start reached the best fit, so a better one may exist. Try more starts.",
    }
    return that_apply(signs_of_trouble) + residuals.outlier_warnings(details.samples)
