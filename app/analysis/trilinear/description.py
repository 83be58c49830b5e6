"""What is reported about a resolved set of EEMs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from app.analysis.trilinear.resolution import Resolution
from app.schemas.base import Reason
from app.schemas.multiway_reports import (
    Profiles,
    SampleDiagnostics,
    TrilinearDiagnostics,
    TrilinearFigures,
)
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Grid
from app.solvers.multiway import diagnostics as signs
from app.solvers.multiway.objective import Observations
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.selection import Trial
from app.solvers.multiway.trilinear import Factors, lengths
from app.solvers.regression.folds import count_of, deal_folds, independent_units
from app.solvers.types import Array

_LOW_CORE_CONSISTENCY = 50
_VANISHED = 1e-6
_OUTLIER_RATIO = 4.0
_OUTLIER_MISFIT = 0.02


def profiles(factors: Factors, grid: Grid, samples: Sequence[SampleInfo]) -> Profiles:
    return Profiles(
        sample_ids=[sample.id for sample in samples],
        scores=factors.scores.T.tolist(),
        excitation_nm=grid.axes[0].points,
        excitation=factors.first.T.tolist(),
        emission_nm=grid.axes[1].points,
        emission=factors.second.T.tolist(),
    )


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
    resolution: Resolution, samples: Sequence[SampleInfo], *, weights: Array | float = 1.0
) -> TrilinearDiagnostics:
    """`weights` are the factors that the samples were multiplied by before they were resolved."""
    fit, misfit = resolution.chosen.fit, resolution.chosen.misfit
    limit = max(_OUTLIER_RATIO * np.median(misfit.relative), _OUTLIER_MISFIT)
    # A faint sample has a large relative misfit without being odd.
    outliers = (misfit.relative > limit) & (
        misfit.smooth / weights**2 > _OUTLIER_RATIO**2 * np.median(misfit.smooth / weights**2)
    )
    return TrilinearDiagnostics(
        starts=fit.starts,
        agreeing_starts=fit.agreeing_starts,
        degeneracy=signs.degeneracy(fit.factors),
        split_half_congruence=_split_half(resolution, samples),
        samples=[
            SampleDiagnostics(
                sample_id=sample.id, leverage=lever, residual_sum_of_squares=squares, outlier=odd
            )
            for sample, lever, squares, odd in zip(
                samples,
                signs.leverages(fit.factors.scores).tolist(),
                (misfit.residual / weights**2).tolist(),
                outliers.tolist(),
                strict=True,
            )
        ],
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
    outliers = ", ".join(f"'{each.sample_id}'" for each in details.samples if each.outlier)
    split_half = details.split_half_congruence
    signs_of_trouble = {
        "not_converged": (
            not overall.converged,
            "The fit did not converge. Try fewer components, or allow more iterations.",
        ),
        "degenerate": (
            details.degeneracy < signs.DEGENERATE,
            "Two components cancel each other, so their profiles mean nothing. Try fewer "
            "components, or `nonnegative`.",
        ),
        "vanished_component": (
            sizes.min() < _VANISHED * sizes.max(),
            "A component explains nothing. The data hold fewer components.",
        ),
        "low_core_consistency": (
            (overall.core_consistency or 0) < _LOW_CORE_CONSISTENCY,
            f"Core consistency is below {_LOW_CORE_CONSISTENCY}: there may be too many "
            "components, or the data are not trilinear.",
        ),
        "unstable_profiles": (
            split_half is not None and split_half < signs.SPLIT_HALF_AGREEMENT,
            "Two halves of the samples do not give the same profiles.",
        ),
        "single_best_start": (
            details.starts > 2 and details.agreeing_starts == 1,
            "Only one start reached the best fit, so a better one may exist. Try more starts.",
        ),
        "outlying_spectrum": (
            bool(outliers),
            f"The model describes these samples far worse than the rest: {outliers}.",
        ),
    }
    return [
        Reason(code=code, message=message)
        for code, (present, message) in signs_of_trouble.items()
        if present
    ]
