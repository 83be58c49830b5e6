"""What a request says about the species of a series, and what resolving them gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from app.analysis.magnitudes import SMALLEST
from app.analysis.resolution.series import Series
from app.analysis.wording import quoted
from app.errors import InvalidInput
from app.schemas.base import Reason
from app.schemas.samples import SampleInfo
from app.schemas.series_methods import McrAls
from app.solvers.resolution.als import Bilinear
from app.solvers.types import Array, Mask

_NEGATIVE_ERRORS, _NEGATIVE_DEPTH, _NEGATIVE_CELLS = 5.0, 0.01, 0.002
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Resolution:
    method: McrAls
    """As resolved."""
    names: list[str]
    is_relative: Mask
    collapsed: Mask
    shown: Bilinear
    """It keeps every constraint."""
    unbiased: Bilinear
    """The same with unconstrained spectra, to read new samples by."""
    others: list[Bilinear] | None
    """The farthest solutions that fit alike; None where they cannot be told."""
    warnings: list[Reason] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)
    diagnostics: dict[str, Any] = field(default_factory=dict)


def referenced_names(samples: Iterable[SampleInfo]) -> list[str]:
    return list(
        dict.fromkeys(
            name
            for sample in samples
            if sample.is_quantified
            for name, value in sample.concentrations.items()
            if value is not None
        )
    )


def references_of(samples: Iterable[SampleInfo], names: list[str]) -> Array:
    """(samples, species); NaN where there is none."""
    rows = [[s.concentrations.get(n) if s.is_quantified else None for n in names] for s in samples]
    references = np.array(rows, dtype=float).reshape(-1, len(names))
    return np.where(np.abs(references) < SMALLEST, 0, references)


def known_spectra(series: Series, method: McrAls) -> dict[str, tuple[Array, float | None]]:
    """By species: the spectrum, and its concentration where the sample gives one.

    The size of one without is arbitrary, and is set so that it counts as one of the series.
    """
    known = {}
    for name, id_ in method.known_spectra.items():
        sample, spectrum = series.pure[id_]
        amount = sample.concentrations.get(name)
        if np.abs(spectrum).max() < SMALLEST or (amount is not None and amount < SMALLEST):
            raise InvalidInput(
                "empty_spectrum",
                f"Sample '{id_}' is to be the spectrum of '{name}', and its values or its "
                "concentration are zero. Name a sample that holds the species.",
            )
        known[name] = (spectrum if amount else _like_the_series(spectrum, series), amount)
    return known


def roughness(spectra: Array) -> Array:
    """The white noise in each row, from its second differences."""
    steps = np.diff(spectra, 2)
    return np.sqrt((steps**2).sum(axis=1) / max(6 * steps.shape[1], 1))


def _like_the_series(spectrum: Array, series: Series) -> Array:
    """As strong as its strongest spectrum, but no noisier."""
    lengths = np.linalg.norm(series.values, axis=1)
    both = np.array(
        [spectrum * lengths.max() / np.linalg.norm(spectrum), series.values[lengths.argmax()]]
    )
    basis = series.principal.loadings[:, : series.rank.species]
    own, usual = roughness(both - both @ basis @ basis.T)
    return both[0] * (max(usual / own, _LEAST_WEIGHT) if own > usual else 1)


def check_names(option: str, given: Iterable[str], names: list[str]) -> None:
    if unknown := [name for name in given if name not in names]:
        raise InvalidInput(
            "unknown_species",
            f"`{option}` names '{unknown[0]}', and the species are {quoted(names)}. Spell it as "
            "in `species` or the `scheme`.",
        )


def check_groups(option: str, given: Iterable[str | None], series: Series) -> None:
    groups = {sample.group for sample in series.samples}
    if unknown := [group for group in given if group is not None and group not in groups]:
        raise InvalidInput(
            "unknown_group",
            f"`{option}` names the run '{unknown[0]}', and no sample has that `group`.",
        )


def totals_of(series: Series, closure: float | dict[str, float]) -> Array:
    """For each sample."""
    if not isinstance(closure, dict):
        return np.full(len(series.samples), closure)
    check_groups("closure", closure, series)
    if lacking := [sample.id for sample in series.samples if sample.group not in closure]:
        raise InvalidInput(
            "unknown_group",
            f"`closure` has no total for the `group` of sample '{lacking[0]}'. Give one for every "
            "run, or one number for all.",
        )
    return np.array([closure[sample.group or ""] for sample in series.samples])


def times_of(series: Series, option: str) -> Array:
    if lacking := [sample.id for sample in series.samples if sample.time is None]:
        raise InvalidInput(
            "missing_time", f"`{option}` needs every sample's `time`, and '{lacking[0]}' has none."
        )
    return np.array([sample.time for sample in series.samples])


def has_nonnegative_spectra(series: Series, method: McrAls) -> bool:
    if method.nonnegative_spectra is not None:
        return method.nonnegative_spectra
    noise = series.principal.noise(series.rank.species).deviation
    depth = max(_NEGATIVE_ERRORS * noise, _NEGATIVE_DEPTH * series.values.max())
    return method.nonnegative and bool(np.mean(series.values < -depth) < _NEGATIVE_CELLS)
