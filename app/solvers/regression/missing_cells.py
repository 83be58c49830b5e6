"""Spectra with missing cells: a complete table of standards, and unknowns filled from a model."""

from dataclasses import dataclass

import numpy as np

from app.solvers.regression.error_model import ErrorModel
from app.solvers.regression.latent_model import LatentModel
from app.solvers.types import Array, Indices, Mask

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


def fill_gaps(spectrum: Array, model: LatentModel, errors: ErrorModel) -> tuple[Array, float]:
    """One spectrum with its gaps filled, and the standard error that this adds to its estimate.

    The gaps take their most probable values, given how the standards vary. The error is
    measured: it is what the same gaps do to the estimates of held-out standards.
    """
    gaps, space = np.isnan(spectrum), errors.subspace
    seen, unseen = space.basis[:, ~gaps], space.basis[:, gaps]
    noise = errors.novelty.typical / len(spectrum)
    to_amounts = np.linalg.solve(seen @ seen.T + np.diag(noise / space.variances), seen)
    filled = spectrum.copy()
    filled[gaps] = space.centre[gaps] + to_amounts @ (spectrum - space.centre)[~gaps] @ unseen

    coefficients = model.response_loadings @ model.rotations[:, gaps]
    shift = np.empty(len(spectrum))
    shift[gaps], shift[~gaps] = -coefficients, unseen @ coefficients @ to_amounts
    within = space.variances @ (space.basis @ shift) ** 2
    return filled, float(np.sqrt(within + np.mean((errors.remainders @ shift) ** 2)))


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
