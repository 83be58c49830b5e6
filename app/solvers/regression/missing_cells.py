"""Spectra with missing cells: a complete table of standards, and unknowns filled from a model."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.subspace import Subspace, evenly, principal_subspace
from app.solvers.types import EPSILON, Array, Indices, Mask

_MOST_PROBES = 24
_WIDEST_BRIDGE = 3  # channels
_TOLERATED_LOSS = 0.1  # of the measured cells


@dataclass(frozen=True)
class CompleteTable:
    values: Array
    rows: Indices
    channels: Indices
    bridged: int
    """How many of its cells were interpolated."""


def complete_table(spectra: Array) -> CompleteTable:
    """Leaves out channels and standards until no cell is missing.

    Scattered gaps would take most of the table with them, so then short ones are bridged first.
    """
    missing = np.isnan(spectra)
    rows, channels = _complete_part(missing)
    if len(rows) * len(channels) < (1 - _TOLERATED_LOSS) * np.count_nonzero(~missing):
        spectra = _bridge(spectra, missing)
        rows, channels = _complete_part(np.isnan(spectra))
    if (len(rows), len(channels)) == spectra.shape:
        return CompleteTable(spectra, rows, channels, int(missing.sum()))
    part = np.ix_(rows, channels)
    return CompleteTable(spectra[part], rows, channels, int(missing[part].sum()))


@dataclass(frozen=True)
class Filler:
    subspace: Subspace
    noise: float
    """The variance of a channel outside the subspace."""
    probes: Array
    """Standards that the subspace was fitted without, to measure what filling costs."""

    def fill(self, spectra: Array, gaps: Mask) -> Array:
        """The spectra with those channels at their most probable values, given the others."""
        space = self.subspace
        seen, unseen = space.basis[:, ~gaps], space.basis[:, gaps]
        to_amounts = np.linalg.solve(seen @ seen.T + np.diag(self.noise / space.variances), seen)
        filled = spectra.copy()
        filled[:, gaps] = (
            space.centre[gaps] + (spectra - space.centre)[:, ~gaps] @ to_amounts.T @ unseen
        )
        return filled


def fit_filler(spectra: Array) -> Filler:
    rows = np.arange(len(spectra))
    probes = evenly(rows[1::4], _MOST_PROBES)
    subspace = principal_subspace(spectra, np.setdiff1d(rows, probes))
    noise = np.mean(subspace.remainders(spectra[probes]) ** 2) + EPSILON * subspace.variances.sum()
    return Filler(subspace, float(noise), spectra[probes])


def _complete_part(missing: Mask) -> tuple[Indices, Indices]:
    """Drops whichever row or channel is emptiest, again and again."""
    rows, channels = (np.ones(size, dtype=bool) for size in missing.shape)
    by_row, by_channel = missing.sum(axis=1), missing.sum(axis=0)
    while by_row.any():
        row, channel = by_row.argmax(), by_channel.argmax()
        if by_row[row] / channels.sum() > by_channel[channel] / rows.sum():
            rows[row], by_row[row] = False, 0
            by_channel -= missing[row] & channels
        else:
            channels[channel], by_channel[channel] = False, 0
            by_row -= missing[:, channel] & rows
    return np.flatnonzero(rows), np.flatnonzero(channels)


def _bridge(spectra: Array, missing: Mask) -> Array:
    """Interpolates each spectrum's departure from the mean across its short gaps."""
    is_common = missing.mean(axis=0) < 0.5
    mean = np.nansum(spectra, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    bridged = spectra.copy()
    for row in np.flatnonzero(missing.any(axis=1) & ~missing.all(axis=1)):
        seen, gaps = np.flatnonzero(~missing[row]), np.flatnonzero(missing[row] & is_common)
        widths = np.diff(seen, prepend=-1, append=len(mean)) - 1
        short = gaps[widths[np.searchsorted(seen, gaps)] <= _WIDEST_BRIDGE]
        bridged[row, short] = mean[short] + np.interp(short, seen, spectra[row, seen] - mean[seen])
    return bridged
