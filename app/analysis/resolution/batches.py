"""A series and its `kinetics` options, as the runs that the kinetic model takes."""

import numpy as np

from app.analysis.magnitudes import SMALLEST
from app.analysis.resolution import mixture
from app.analysis.resolution.series import Series
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.series_methods import Kinetics, McrAls
from app.solvers.resolution.kinetic_model import Batches
from app.solvers.resolution.schemes import Scheme
from app.solvers.types import Array

MOST_UNKNOWN_STARTS = 20


def batches_of(
    series: Series, method: McrAls, kinetics: Kinetics, scheme: Scheme
) -> tuple[Array, Batches, list[str]]:
    """The spectra with the known ones after them, their runs, and notes on what was assumed."""
    names, known = scheme.species, mixture.known_spectra(series, method)
    elapsed, notes = _elapsed(series, kinetics, scheme)
    values = np.vstack([series.values, *(spectrum for spectrum, _ in known.values())])
    run = np.concatenate([np.full(len(elapsed[each]), at) for at, each in enumerate(series.runs)])
    run = np.append(run, len(series.runs) + np.arange(len(known)))
    references = np.full((len(values), len(names)), np.nan)
    references[: len(elapsed)] = mixture.references_of(series.samples, names).clip(0)

    given = _starting_compositions(series, method, kinetics, names[0])
    if (unknown := given.count(None)) > MOST_UNKNOWN_STARTS:
        raise InvalidInput(
            "too_many_runs",
            f"{unknown} runs have no starting concentration, and {MOST_UNKNOWN_STARTS} can be "
            "fitted. Give `initial`, and the spectra of one batch the same `group`.",
        )
    given += [{name: amount} if amount else None for name, (_, amount) in known.items()]
    is_guess = np.array([each is None for each in given])
    # A run whose start is not given is guessed to hold one species, in proportion to its signal.
    strengths = np.bincount(run, np.linalg.norm(values, axis=1)) / np.bincount(run)
    strengths = np.maximum(strengths / strengths.max(), 1e-3)
    stated = [sum(each.values()) for each in given if each] + [np.nan_to_num(references).max()]
    alone = [names[0]] * len(series.runs) + list(known)
    compositions = [
        each or {name: (max(stated) or 1 / strengths[0]) * strength}
        for each, name, strength in zip(given, alone, strengths, strict=True)
    ]
    is_guess[0] &= max(stated) > 0  # with no scale at all, the first run starts at 1
    batches = Batches(
        scheme=scheme,
        elapsed=np.append(elapsed, np.zeros(len(known))),
        run=run,
        initial=np.array([[each.get(name, 0) for name in names] for each in compositions], float),
        is_guess=is_guess,
        absorbs=~np.isin(names, kinetics.silent),
        references=references,
    )
    _check_reachable(batches, len(series.runs))
    return values, batches, notes


def _starting_compositions(
    series: Series, method: McrAls, kinetics: Kinetics, first: str
) -> list[dict[str, float] | None]:
    if method.closure is not None:
        totals = mixture.totals_of(series, method.closure)
        return [{first: totals[run.start]} for run in series.runs]
    mixture.check_groups("initial_by_group", kinetics.initial_by_group, series)
    groups = [series.samples[run.start].group or "" for run in series.runs]
    return [kinetics.initial_by_group.get(group, kinetics.initial) for group in groups]


def _elapsed(series: Series, kinetics: Kinetics, scheme: Scheme) -> tuple[Array, list[str]]:
    times, notes = mixture.times_of(series, "kinetics"), []
    elapsed = times - (kinetics.start_time or 0)
    for run in series.runs if kinetics.start_time is None else ():
        if times[run][0] > np.ptp(times[run]) > 0:
            elapsed[run] -= times[run][0]
            notes = [
                "The times begin too late to count from the start of the reaction, so it is taken "
                "to start with the first spectrum. Give `start_time` if it did not."
            ]
    elapsed[elapsed < SMALLEST] = 0
    if (count := len(np.unique(elapsed))) <= (needed := len(scheme.species) + len(scheme.steps)):
        raise InvalidInput(
            "too_few_spectra",
            f"This scheme needs spectra at more than {needed} times from the start of the reaction "
            f"on, and there are {count}. Check `time` and `start_time`.",
        )
    return elapsed, notes


def _check_reachable(batches: Batches, runs: int) -> None:
    scheme, initial = batches.scheme, batches.initial[:runs]
    later = scheme.concentrations(np.ones(len(scheme.steps)), np.ones(runs), initial)
    absent = [
        name for name, amounts in zip(scheme.species, later.T, strict=True) if not amounts.any()
    ]
    if absent or not initial.any(axis=1).all():
        raise InvalidInput(
            "unreachable_species",
            f"With these starting concentrations a run is empty, or nothing forms "
            f"{quoted(absent or scheme.species)}. Give under `initial` what each run starts with.",
        )
