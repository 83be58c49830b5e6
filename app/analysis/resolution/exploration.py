"""The methods that assume no chemistry: PCA, EFA and ICA."""

import numpy as np

from app.analysis.resolution.description import describe, extended, numbered_species
from app.analysis.resolution.series import Series, prepare_series
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.decomposition_reports import DecompositionReport
from app.schemas.samples import SampleInfo
from app.schemas.series_methods import MOST_COMPONENTS, Efa, FastIca, Ica, SeriesMethod
from app.schemas.series_reports import RunEvolution, Window
from app.schemas.specifications import DecompositionSpecification
from app.schemas.spectra_set import SpectraSet
from app.solvers.resolution import ica
from app.solvers.resolution.als import Bilinear, mcr_als
from app.solvers.resolution.ambiguity import unconstrained
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.efa import evolving_factors, noise_threshold
from app.solvers.resolution.labels import appearance
from app.solvers.types import Array, Progress

_NOISE_CURVES = 2
_INDEPENDENCE = Reason(
    code="assumes_independence",
    message="ICA picks, of all the rotations that fit alike, the one with the most independent "
    "spectra. Overlapping bands are not independent, so these need not be the pure spectra.",
)


def decompose(
    spectra: SpectraSet, specification: DecompositionSpecification, progress: Progress
) -> DecompositionReport:
    method = specification.method
    assert isinstance(method, SeriesMethod)
    series = prepare_series(spectra, specification.preprocessing, method.compare_with)
    count = series.count(method.components, most=MOST_COMPONENTS)
    progress(0.5)
    if isinstance(method, Efa):
        return _efa(series, method, count)
    if isinstance(method, Ica):
        return _ica(series, method, count)
    principal = series.principal
    solution = Bilinear(principal.scores[:, :count], principal.loadings[:, :count])
    return describe(series, method, solution, numbered_species(series, solution))


def _ica(series: Series, method: Ica, count: int) -> DecompositionReport:
    if count >= series.values.shape[1]:
        raise InvalidInput(
            "too_many_components", f"ICA needs more than {count} channels for {count} components."
        )
    solve = ica.fastica if isinstance(method, FastIca) else ica.jade
    options = method.model_dump(exclude=set(SeriesMethod.model_fields))
    solution = solve(series.principal, count, **options)
    solution = solution.take(appearance(solution.concentrations, series.runs))
    report = describe(series, method, solution, numbered_species(series, solution))
    return extended(report, [_INDEPENDENCE] if count > 1 else [])


def _efa(series: Series, method: Efa, count: int) -> DecompositionReport:
    """The profiles are a first estimate: one least-squares pass within the windows."""
    threshold, runs, profiles = noise_threshold(series.principal, count), [], []
    for run in series.runs:
        samples = series.samples[run]
        evolution = evolving_factors(series.values[run], count + _NOISE_CURVES)
        shown = min(int(np.count_nonzero(evolution.forward[-1] > threshold)), count)
        rough = evolution.profiles(shown)
        rough = np.where(rough > threshold, rough, 0)
        profiles.append(np.pad(rough, ((0, 0), (0, count - shown))))
        runs.append(
            RunEvolution(
                group=samples[0].group,
                sample_ids=[sample.id for sample in samples],
                forward=evolution.forward.T.tolist(),
                backward=evolution.backward.T.tolist(),
                threshold=threshold,
                windows=[_window(samples, profile) for profile in rough.T],
            )
        )
    amounts = np.vstack(profiles)
    spectra = unconstrained(series.values, amounts).spectra
    windows = Constraints(nonnegative_spectra=False, present=amounts > 0)
    solution = mcr_als(series.values, spectra, windows, max_iterations=1)
    solution = Bilinear(solution.concentrations, solution.spectra)
    solution = solution.rescaled(solution.spectrum_lengths())
    report = describe(series, method, solution, numbered_species(series, solution))
    # Samples at the edge of a window fit badly without being odd.
    kept = [warning for warning in report.warnings if warning.code != "outlying_spectrum"]
    return extended(report.model_copy(update={"warnings": kept}), [], diagnostics={"efa": runs})


def _window(samples: list[SampleInfo], profile: Array) -> Window | None:
    if not (rows := np.flatnonzero(profile)).size:
        return None
    first, last = samples[rows[0]], samples[rows[-1]]
    return Window(
        first_sample_id=first.id, last_sample_id=last.id, first_time=first.time, last_time=last.time
    )
