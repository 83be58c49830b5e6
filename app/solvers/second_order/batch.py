"""Reading a request's unknowns: together where that helps, and apart where one is odd."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from app.solvers.multiway.diagnostics import matching
from app.solvers.multiway.observations import observe
from app.solvers.multiway.trilinear import TrilinearFit
from app.solvers.second_order.binning import binned
from app.solvers.second_order.consensus import consensus, dissent_of
from app.solvers.second_order.joint_fits import Search, climb
from app.solvers.second_order.readings import Readings, concentrations, profile_match, read
from app.solvers.second_order.reference import Reference
from app.solvers.second_order.shifted import allowing_for_shifts
from app.solvers.second_order.weighting import sample_weights, weighted
from app.solvers.types import Array, Indices, Progress, no_progress

Solver = Callable[[Array, int], TrilinearFit]

_ODD_RATIO = 3.0
_POOR_MISFIT = 0.02
_PLAIN_MISFIT = 0.002


def read_batch(
    reference: Reference,
    unknowns: Array,
    search: Search,
    *,
    solver: Solver | None = None,
    progress: Progress = no_progress,
) -> tuple[Readings, Indices]:
    """The readings of (samples, *ways), and which samples were fitted alone.

    The least-squares fits choose the components and give the errors. Another `solver` then gives
    the values, and its distance from least squares joins their variance.
    """
    reference, unknowns = binned(reference, unknowns)

    def fit(rows: Indices) -> Readings:
        return _read_together(reference, unknowns, rows, search, solver)

    everyone = np.arange(len(unknowns))
    readings = fit(everyone)
    progress(0.5)
    if len(unknowns) == 1:
        return readings, everyone
    misfit = readings.misfit.min(axis=1)
    odd = misfit > np.clip(_ODD_RATIO * np.median(misfit), _PLAIN_MISFIT, _POOR_MISFIT)
    if odd.any() and not odd.all():
        readings = readings.replaced(everyone[~odd], fit(everyone[~odd]))
    doubtful = odd | ~readings.converged.all(axis=1) | _crowded(readings)
    # A shift that the batch shows can hide in a lone sample, which would then seem more precise.
    doubtful &= np.isnan(readings.band_shift).all(axis=1)
    alone = []
    for done, row in enumerate(everyone[doubtful]):
        progress(0.5 + 0.5 * done / doubtful.sum())
        taken, other = readings.of_samples(everyone[[row]]), fit(everyone[[row]])
        if np.log(_doubt(other) / _doubt(taken)).mean() < 0 or not taken.converged.all():
            taken, other = other, taken
            alone.append(row)
        dissent = dissent_of((other.value - taken.value) ** 2, _doubt(other)) * other.converged
        taken = replace(taken, disagreement=taken.disagreement + dissent)
        readings = readings.replaced(everyone[[row]], taken)
    return readings, np.array(alone, dtype=np.intp)


def _crowded(readings: Readings) -> Array:
    """Where the other samples' interferents may have left an analyte no signal of its own."""
    return ((readings.noise_share > 0.5) | ~(readings.selectivity > 0.01)).max(axis=1)


def _doubt(readings: Readings) -> Array:
    return np.nan_to_num(readings.variance + readings.size_variance, nan=1e200) + 1e-200


def _read_together(
    reference: Reference, unknowns: Array, rows: Indices, search: Search, solver: Solver | None
) -> Readings:
    standards = len(reference.samples)
    stacked = np.empty((standards + len(rows), *unknowns.shape[1:]))
    stacked[:standards] = reference.samples
    own = np.take(unknowns, rows, axis=0, out=stacked[standards:], mode="clip")
    # A cell is of use only where standards and unknowns can be compared.
    stacked[:, np.isnan(reference.samples[0]) | np.isnan(own).all(axis=0)] = np.nan
    weights = sample_weights(own)
    weighted(own, weights, out=own)
    data = observe(stacked, overwrite=solver is None)
    ladder = climb(data, reference, search)
    readings = consensus(ladder, partial(read, reference=reference, weights=weights))
    readings = allowing_for_shifts(readings, ladder, reference, weights)
    if solver is None:
        return readings
    fit = solver(stacked, reference.count + int(np.median(readings.interferents)))
    factors = fit.factors
    matched = matching(factors.profiles, reference.profiles)[0]
    factors = factors.take(matched[reference.components])
    value = concentrations(reference, factors.scores, weights)[0]
    match = profile_match(reference, factors.profiles, data.seen)
    return replace(
        readings,
        value=value,
        disagreement=readings.disagreement + (value - readings.value) ** 2,
        profile_match=np.broadcast_to(match, value.shape),
        converged=readings.converged & fit.converged,
    )
