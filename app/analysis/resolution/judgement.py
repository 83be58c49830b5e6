"""How far a resolution can be trusted: its ambiguity, its fit and its recoveries."""

import numpy as np

from app.analysis.resolution.mixture import Resolution, references_of, roughness
from app.analysis.resolution.series import Series
from app.analysis.wording import quoted, that_apply
from app.schemas.base import Reason
from app.schemas.series_reports import Bands, ReferenceRecovery
from app.schemas.spectrum_steps import Emsc, Msc, Snv
from app.solvers.resolution.ambiguity import MOST_SPECIES
from app.solvers.resolution.references import reference_error
from app.solvers.types import Array

NORMALISING = (Snv, Msc, Emsc)
AMBIGUOUS_PERCENT = 10.0
_POOR_FIT = 1.5  # times the sum of squares that noise would leave
_NEGLIGIBLE_MISFIT = 1e-3  # of the data
_DISAGREEMENT = 0.1  # of the highest reference


def widths(resolution: Resolution) -> Array | None:
    """For each species, the widest part of either band in percent of that band's height."""
    if resolution.others is None:
        return None
    shares = [
        np.ptp(edges, axis=0).max(axis=0) / np.maximum(np.abs(edges).max(axis=(0, 1)), 1e-200)
        for edges in _envelopes(resolution)
    ]
    return 100 * np.max(shares, axis=0)


def bands(series: Series, resolution: Resolution) -> dict[str, Bands]:
    if resolution.others is None:
        return {}
    scores, spectra = _envelopes(resolution)
    return {
        name: Bands(lower=lower.T.tolist(), upper=upper.T.tolist())
        for name, (lower, upper) in (
            ("score_bands", scores[:, series.as_sent]),
            ("spectrum_bands", spectra),
        )
    }


def recoveries(series: Series, resolution: Resolution) -> list[ReferenceRecovery]:
    references, found = (
        references_of(series.samples, resolution.names),
        resolution.shown.concentrations,
    )
    return [
        ReferenceRecovery(
            sample_id=series.samples[row].id,
            species=resolution.names[at],
            reference=(reference := references[row, at]),
            found=found[row, at],
            percent=100 * found[row, at] / reference if reference > 0 else None,
        )
        for row in series.as_sent
        for at in np.flatnonzero(~np.isnan(references[row]) & ~resolution.is_relative)
    ]


def reference_scatter(series: Series, resolution: Resolution) -> Array:
    """For each species; zero where it has no references."""
    misses = resolution.unbiased.concentrations - references_of(series.samples, resolution.names)
    known = [column[~np.isnan(column)] for column in misses.T]
    return np.array([reference_error(each, len(each) - len(known), 0) for each in known])


def judge(series: Series, resolution: Resolution, spread: Array | None) -> list[Reason]:
    names, is_soft = np.array(resolution.names), resolution.method.kinetics is None
    ambiguous = [] if spread is None else names[spread > AMBIGUOUS_PERCENT].tolist()
    highest = np.abs(resolution.shown.concentrations).max(axis=0)
    disagreeing = names[reference_scatter(series, resolution) > _DISAGREEMENT * highest].tolist()
    found = {
        "rotational_ambiguity": is_soft
        and ambiguous
        and f"Other profiles of {quoted(ambiguous)} fit as well and keep every constraint; see the "
        "bands. Known spectra, zero windows, references, more runs or `kinetics` narrow them.",
        "ambiguity_not_measured": is_soft
        and spread is None
        and f"Ambiguity is measured for up to {MOST_SPECIES} components of which none has "
        "collapsed. Do not take these profiles for the only ones that fit.",
        "poor_fit": _fits_poorly(series, resolution)
        and "The constraints or the scheme leave far more than a free model does, so the "
        "data contradict them.",
        "references_disagree": disagreeing
        and f"No profile that fits the spectra follows the references of {quoted(disagreeing)}. "
        "Check their names, values and units.",
        "normalised_spectra": any(isinstance(step, NORMALISING) for step in series.steps)
        and "A step scales each spectrum by its own size, which bends the concentration profiles.",
    }
    return that_apply(found)


def _envelopes(resolution: Resolution) -> list[Array]:
    """The lower and the upper edge: of the concentrations, and of the spectra."""
    solutions = [resolution.shown, *(resolution.others or [])]
    sides = [each.concentrations for each in solutions], [each.spectra for each in solutions]
    return [np.array([np.min(side, axis=0), np.max(side, axis=0)]) for side in sides]


def _fits_poorly(series: Series, resolution: Resolution) -> bool:
    values, count = series.values, len(resolution.names)
    if resolution.method.kinetics:  # a scheme claims to name every species
        count = max(count, series.rank.species)
    expected = series.principal.noise(count).deviation ** 2 * values.size
    shown = resolution.shown
    # The noise in a known spectrum is held with it, and enters every sample.
    held = np.isin(resolution.names, list(resolution.method.known_spectra))
    errors = roughness((shown.spectra - resolution.unbiased.spectra)[:, held].T)
    expected += values.shape[1] * errors**2 @ np.sum(shown.concentrations[:, held] ** 2, axis=0)
    left = np.sum(shown.residuals(values) ** 2)
    return bool(left > _POOR_FIT * expected + _NEGLIGIBLE_MISFIT**2 * np.vdot(values, values))
