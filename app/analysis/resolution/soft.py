"""MCR-ALS without a kinetic model: the constraints alone shape the profiles."""

from dataclasses import replace

import numpy as np

from app.analysis.resolution import mixture
from app.analysis.resolution.mixture import Resolution
from app.analysis.resolution.series import Series
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.series_methods import MOST_COMPONENTS, McrAls, Start
from app.solvers.resolution import ambiguity
from app.solvers.resolution.als import Bilinear, mcr_als
from app.solvers.resolution.collapse import collapsed_components
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.frame import Knowledge
from app.solvers.resolution.labels import interchangeable, is_unchanged, species_order
from app.solvers.resolution.search import (
    best_of,
    from_start,
    towards_single_peaks,
    with_known_spectra,
)
from app.solvers.resolution.starts import starting_spectra
from app.solvers.types import Array, Mask, Progress, part_of

_NUMBERED = "component_"
_STARTS: tuple[Start, ...] = ("purest_spectra", "efa", "jade", "purest_variables")


def resolve(series: Series, method: McrAls, progress: Progress) -> Resolution:
    names, known = _names(series, method), mixture.known_spectra(series, method)
    constraints = _constraints(series, method, names, {n: pair[0] for n, pair in known.items()})
    references = mixture.references_of(series.samples, names)
    start, shown = _best_fit(series, method, constraints, references, part_of(progress, 0, 2))
    of_known = np.full((len(known), len(names)), np.nan)
    of_known[range(len(known)), list(constraints.known)] = [pair[1] for pair in known.values()]
    noise = series.principal.noise(len(names))
    knowledge = Knowledge(constraints, noise, np.vstack([references, of_known]).clip(0))

    def on_scale(solution: Bilinear) -> Bilinear:
        return solution.rescaled(np.where(knowledge.is_relative, solution.spectrum_lengths(), 1))

    shown = unbiased = ambiguity.scaled_to_references(shown, knowledge)
    collapsed, others = collapsed_components(shown, noise), None
    if not collapsed.any() and len(names) <= ambiguity.MOST_SPECIES:
        unbiased = ambiguity.unconstrained(series.values, shown.concentrations)
        if not np.isnan(knowledge.references).all():
            unbiased = ambiguity.nearest_to_references(unbiased, knowledge)
            spectra = with_known_spectra(unbiased, constraints)
            refitted = mcr_als(series.values, spectra, constraints, max_iterations=1)
            shown = replace(refitted, iterations=shown.iterations, converged=shown.converged)
        extremes = ambiguity.extreme_solutions(unbiased, knowledge, part_of(progress, 1, 2))
        if method.species and series.is_timed:  # a name may rest on an order that is itself open
            orders = [(each, species_order(each, constraints, references)) for each in extremes]
            extremes += [each.take(order) for each, order in orders if not is_unchanged(order)]
        others = [on_scale(each) for each in extremes]
    resolved = {"start": start, "nonnegative_spectra": constraints.nonnegative_spectra}
    return Resolution(
        method=method.model_copy(update=resolved),
        names=names,
        is_relative=knowledge.is_relative,
        collapsed=collapsed,
        shown=on_scale(shown),
        unbiased=on_scale(unbiased),
        others=others,
        warnings=_unidentified(method, names, interchangeable(shown, constraints, references)),
    )


def _unidentified(method: McrAls, names: list[str], is_doubtful: Mask) -> list[Reason]:
    """With `species`, the order of appearance is the caller's own word."""
    doubtful = [name for name in np.array(names)[is_doubtful] if not name.startswith(_NUMBERED)]
    message = (
        f"What is known of {quoted(doubtful)} suits another component as well. List all the "
        "`species` in their order of appearance, or give references at more times."
    )
    is_open = doubtful and not method.species
    return [Reason(code="unidentified_species", message=message)] if is_open else []


def _names(series: Series, method: McrAls) -> list[str]:
    """Those that the request gives, and then numbered ones."""
    mentioned = [*method.known_spectra, *(window.species for window in method.zero_windows)]
    named = method.species or [*mixture.referenced_names(series.samples), *mentioned]
    named = list(dict.fromkeys(named))
    if len(named) > (most := method.components or MOST_COMPONENTS):
        raise InvalidInput(
            "too_many_species",
            f"{len(named)} species are named ({quoted(named[:MOST_COMPONENTS])}) for at most "
            f"{most} components. Ask for more, or list those with a spectrum under `species`.",
        )
    count = series.count(method.components, fewest=max(len(named), 1), most=MOST_COMPONENTS)
    numbered = (f"{_NUMBERED}{number}" for number in range(len(named) + 1, 2 * count + 1))
    return [*named, *(name for name in numbered if name not in named)][:count]


def _constraints(
    series: Series, method: McrAls, names: list[str], known: dict[str, Array]
) -> Constraints:
    unimodal = method.unimodal if isinstance(method.unimodal, list) else names * method.unimodal
    mixture.check_names("unimodal", unimodal, names)
    mixture.check_names("known_spectra", known, names)
    return Constraints(
        nonnegative_concentrations=method.nonnegative,
        nonnegative_spectra=mixture.has_nonnegative_spectra(series, method),
        totals=None if method.closure is None else mixture.totals_of(series, method.closure),
        present=_present(series, method, names) if method.zero_windows else None,
        unimodal=tuple(sorted({names.index(name) for name in unimodal})),
        runs=series.runs,
        known={names.index(name): spectrum for name, spectrum in known.items()},
    )


def _present(series: Series, method: McrAls, names: list[str]) -> Mask:
    mixture.check_names("zero_windows", (window.species for window in method.zero_windows), names)
    mixture.check_groups("zero_windows", (window.group for window in method.zero_windows), series)
    present = np.ones((len(series.samples), len(names)), bool)
    for window in method.zero_windows:
        inside = np.array([window.group in (None, sample.group) for sample in series.samples])
        if window.times:
            times = mixture.times_of(series, "zero_windows")
            inside &= (times >= window.times[0]) & (times <= window.times[1])
        column = present[:, names.index(window.species)]
        column &= ~inside
        if not inside.any() or not column.any():
            raise InvalidInput(
                "invalid_window",
                f"A zero window of '{window.species}' holds no sample, or its windows hold them "
                "all. Give `times` within the run, in the set's `time_unit`.",
            )
    return present


def _best_fit(
    series: Series, method: McrAls, constraints: Constraints, references: Array, progress: Progress
) -> tuple[Start, Bilinear]:
    starts, fits = _STARTS if method.start == "auto" else (method.start,), []
    limits = method.model_dump(include={"max_iterations", "tolerance"})
    for start in starts:
        spectra = starting_spectra(start, series.principal, references.shape[1], series.runs)
        fits.append(from_start(series.values, spectra, constraints, references, **limits))
        progress(len(fits) / len(starts))
    noise = series.principal.noise(references.shape[1])
    best = best_of(series.values, fits, noise)
    if method.start != "auto" or not series.is_timed:
        return starts[best], fits[best]
    return starts[best], towards_single_peaks(
        series.values, fits[best], constraints, references, noise, **limits
    )
