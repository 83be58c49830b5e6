"""MCR with a kinetic model: the scheme gives the profiles, and least squares the spectra."""

from dataclasses import replace

import numpy as np

from app.analysis.resolution import mixture
from app.analysis.resolution.batches import batches_of
from app.analysis.resolution.mixture import Resolution
from app.analysis.resolution.series import Series
from app.analysis.wording import quoted, that_apply
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.series_methods import MOST_COMPONENTS, Kinetics, McrAls
from app.schemas.series_reports import KineticAlternative, RateConstant
from app.solvers.resolution.als import Bilinear
from app.solvers.resolution.collapse import collapsed_components
from app.solvers.resolution.kinetic_solution import KineticSolution, with_nonnegative_spectra
from app.solvers.resolution.kinetics import fit_kinetics
from app.solvers.resolution.likelihood import NORMAL_95
from app.solvers.resolution.principal import principal_components
from app.solvers.resolution.schemes import Scheme, parse_scheme
from app.solvers.types import Progress


def resolve(series: Series, method: McrAls, kinetics: Kinetics, progress: Progress) -> Resolution:
    scheme = parse_scheme(kinetics.scheme)
    names = _absorbing(series, method, kinetics, scheme)
    values, batches, notes = batches_of(series, method, kinetics, scheme)
    principal = principal_components(values) if method.known_spectra else series.principal
    nonnegative = mixture.has_nonnegative_spectra(series, method)
    best, *rest = fit_kinetics(values, principal, batches, progress, nonnegative=nonnegative)
    rivals = [each for each in rest if each.is_plausible or not best.is_plausible]

    def of_series(solution: Bilinear) -> Bilinear:
        return replace(solution, concentrations=solution.concentrations[: len(series.values)])

    is_bounded = nonnegative and best.is_plausible
    others = [of_series(each) for solution in (best, *rivals) for each in solution.at_limits]
    is_absolute = (
        any([method.closure, kinetics.initial, kinetics.initial_by_group]) or batches.is_guess[0]
    )
    return Resolution(
        method=method.model_copy(update={"nonnegative_spectra": nonnegative}),
        names=names,
        is_relative=np.full(len(names), not is_absolute),
        collapsed=collapsed_components(best.fit, series.principal.noise(len(names))),
        shown=of_series(with_nonnegative_spectra(values, best.fit) if is_bounded else best.fit),
        unbiased=of_series(best.fit),
        others=others if best.is_determined else None,
        warnings=_warnings(scheme, best, rivals),
        notes=notes,
        figures={
            "rate_constants": _constants(scheme, best),
            "alternatives": [_constants(scheme, each) for each in rest],
        },
        diagnostics={
            "relaxation_rates": scheme.relaxation_rates(best.rates).tolist(),
            "alternatives": [
                KineticAlternative(
                    spectra=each.fit.spectra.T.tolist(), has_negative_spectra=not each.is_plausible
                )
                for each in rest
            ],
        },
    )


def _absorbing(series: Series, method: McrAls, kinetics: Kinetics, scheme: Scheme) -> list[str]:
    compositions = [kinetics.initial or {}, *kinetics.initial_by_group.values()]
    mixture.check_names("initial", (name for each in compositions for name in each), scheme.species)
    mixture.check_names("silent", kinetics.silent, scheme.species)
    names = [name for name in scheme.species if name not in kinetics.silent]
    if (
        not names
        or method.components not in (None, len(names))
        or method.species not in (None, names)
    ):
        raise InvalidInput(
            "scheme_mismatch",
            f"The scheme has {len(names)} species with a spectrum ({quoted(names)}). Leave out "
            "`components` and `species`, and list under `silent` only those that have none.",
        )
    mixture.check_names("known_spectra", method.known_spectra, names)
    series.count(len(names), most=MOST_COMPONENTS)
    return names


def _constants(scheme: Scheme, solution: KineticSolution) -> list[RateConstant]:
    return [
        RateConstant(
            name=f"k{at + 1}",
            step="->".join(scheme.species[each] for each in step),
            value=solution.rates[at],
            standard_error=None if np.isnan(error) else error,
        )
        for at, (step, error) in enumerate(zip(scheme.steps, solution.standard_errors, strict=True))
    ]


def _warnings(scheme: Scheme, best: KineticSolution, rivals: list[KineticSolution]) -> list[Reason]:
    open_ = [each.name for each in _constants(scheme, best) if each.standard_error is None]
    reach = NORMAL_95 * best.standard_errors
    found = {
        "undetermined_constants": open_
        and f"The data do not determine {quoted(open_)}: very different values fit as well. Give "
        "reference concentrations, known spectra with theirs, or runs that start differently, and "
        "check that the times span every step.",
        "ambiguous_kinetics": any(
            (np.abs(each.rates - best.rates) > reach).any() for each in rivals
        )
        and "Another order of the constants fits as well, and its spectra cannot be ruled out; see "
        "`alternatives`. A known spectrum of an intermediate, or references, would settle it.",
        "negative_spectra": not best.is_plausible
        and "A fitted spectrum is below zero beyond the noise. Check the scheme, what the runs "
        "start with, and `start_time`.",
    }
    return that_apply(found)
