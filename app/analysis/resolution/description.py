"""The part of a report that every resolution of a series has."""

from typing import Any

import numpy as np

from app.analysis.resolution.series import Series
from app.analysis.trilinear.residuals import outlier_warnings
from app.analysis.wording import quoted, that_apply
from app.schemas.base import Reason
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.multiway_reports import AxisResiduals, SampleDiagnostics
from app.schemas.series_methods import SeriesMethod
from app.schemas.series_reports import SeriesDiagnostics, SeriesProfiles, Species, SpectrumMatch
from app.solvers.columns import congruence
from app.solvers.multiway.diagnostics import leverages
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.collapse import collapsed_components
from app.solvers.types import Array

_SINGULAR_VALUES_SHOWN = 30
_OUTLIER_RATIO = 16.0  # of sums of squares
_OUTLIER_MISFIT = 1e-3  # of the mean spectrum's length


def numbered_species(series: Series, solution: Bilinear) -> list[Species]:
    noise = series.principal.noise(solution.spectra.shape[1])
    return [
        Species(name=f"component_{number}", collapsed=collapsed)
        for number, collapsed in enumerate(collapsed_components(solution, noise).tolist(), start=1)
    ]


def describe(
    series: Series, method: SeriesMethod, solution: Bilinear, species: list[Species]
) -> DecompositionReport:
    squares = solution.residuals(series.values) ** 2
    share = squares.sum() / np.vdot(series.values, series.values)
    samples = _by_sample(series, solution, squares.sum(axis=1))
    scales = {each.scale for each in species}
    return DecompositionReport(
        method=method.model_copy(update={"components": len(species)}),
        preprocessing=list(series.steps),
        components=len(species),
        converged=solution.converged,
        iterations=solution.iterations,
        residual_sum_of_squares=squares.sum(),
        explained_variance_percent=100 * (1 - share),
        lack_of_fit_percent=100 * np.sqrt(share),
        rank=series.rank.species,
        scale=scales.pop() if len(scales) == 1 else "mixed",
        time_unit=series.header.time_unit,
        profiles=_profiles(series, solution, species),
        diagnostics=SeriesDiagnostics(
            samples=samples,
            residuals=[
                AxisResiduals(
                    **vars(series.axis), root_mean_square=np.sqrt(squares.mean(axis=0)).tolist()
                )
            ],
            singular_values=series.principal.singular_values[:_SINGULAR_VALUES_SHOWN].tolist(),
            above_noise=series.rank.above_noise,
            noise=series.principal.noise(series.rank.species).deviation,
            matches=[_match(series, id_, solution, species) for id_ in method.compare_with],
        ),
        warnings=_warnings(series, solution, species) + outlier_warnings(samples),
        notes=series.notes,
    )


def extended(
    report: DecompositionReport,
    warnings: list[Reason],
    *,
    profiles: dict[str, Any] | None = None,
    diagnostics: dict[str, Any] | None = None,
    **figures: Any,
) -> DecompositionReport:
    """The report with what only one method has to say."""
    parts = {
        name: getattr(report, name).model_copy(update=more)
        for name, more in (("profiles", profiles), ("diagnostics", diagnostics))
    }
    return report.model_copy(update=parts | figures | {"warnings": report.warnings + warnings})


def _profiles(series: Series, solution: Bilinear, species: list[Species]) -> SeriesProfiles:
    samples = [series.samples[row] for row in series.as_sent]
    return SeriesProfiles(
        species=species,
        sample_ids=[sample.id for sample in samples],
        groups=[sample.group for sample in samples],
        times=[sample.time for sample in samples],
        scores=solution.concentrations[series.as_sent].T.tolist(),
        axis=series.axis.points,
        axis_unit=series.axis.unit,
        spectra=solution.spectra.T.tolist(),
    )


def _by_sample(series: Series, solution: Bilinear, squares: Array) -> list[SampleDiagnostics]:
    amounts = solution.concentrations
    leverage = leverages(amounts)
    least = _OUTLIER_MISFIT**2 * np.vdot(series.values, series.values) / len(amounts)
    limit = max(_OUTLIER_RATIO * np.median(squares), least)
    return [
        SampleDiagnostics(
            sample_id=series.samples[row].id,
            leverage=leverage[row],
            residual_sum_of_squares=squares[row],
            outlier=bool(squares[row] > limit),
        )
        for row in series.as_sent
    ]


def _match(series: Series, id_: str, solution: Bilinear, species: list[Species]) -> SpectrumMatch:
    alike = congruence(series.pure[id_][1][:, None], solution.spectra)[0]
    return SpectrumMatch(
        sample_id=id_, species=species[alike.argmax()].name, congruence=alike.max()
    )


def _warnings(series: Series, solution: Bilinear, species: list[Species]) -> list[Reason]:
    collapsed, rank = [each.name for each in species if each.collapsed], series.rank.species
    found = {
        "collapsed_component": collapsed
        and f"{quoted(collapsed)}: vanished, a repeat of another component, or only noise. The "
        f"singular values show {rank} species. Fit fewer, or add a run in which they vary apart.",
        "unresolved_species": rank > len(species)
        and f"The singular values show {rank} species, and the model has {len(species)}. The rest, "
        "or a drift, is partly mixed into these profiles.",
        "rank_uncertain": rank >= min(series.values.shape) - 1
        and "There are too few spectra or channels to see the noise, so there may be more species.",
        "not_converged": not solution.converged
        and "The fit was still changing at `max_iterations`. Allow more.",
    }
    return that_apply(found)
