"""What a calibration expects of an EEM without interferents, and how it reads one."""

from dataclasses import dataclass, replace

import numpy as np

from app.solvers.bilinear.denoising import denoised, noise_ceiling
from app.solvers.multiway.diagnostics import leverages
from app.solvers.multiway.misfit import BLEMISH, misfit_of
from app.solvers.multiway.noise import noise_levels
from app.solvers.multiway.trilinear import Factors
from app.solvers.regression.folds import count_of
from app.solvers.regression.missing_cells import CompleteTable
from app.solvers.regression.subspace import principal_subspace
from app.solvers.types import Array, Indices

_LOST_RESPONSE = 0.01
_USUAL_QUANTILE, _RARE_QUANTILE = 0.7, 0.99
_MANY_STANDARDS = 20
_OVER_USUAL = 10.0


@dataclass(frozen=True)
class Expected:
    """Such an EEM is `centre` plus a combination of the `basis`."""

    centre: Array
    """(first, second); NaN in the cells that are not used."""
    basis: Array
    """(directions, first, second), scaled so that the squares of the scores sum to the leverage."""
    misfit: float
    """What that leaves of the standards, as a fraction of their signal."""
    profile_noise: float
    """The variance of a cell of the standards, whose noise the basis still bears traces of."""
    rare_misfit: float = 0.0
    """What hardly any standard exceeds, where they are too many for leverage to explain it."""

    def residuals(self, eems: Array) -> Array:
        """What least squares leaves of EEMs that share their missing cells, which stay NaN."""
        left = eems - self.centre
        seen = ~np.isnan(left[0])
        basis = np.linalg.qr(self.basis[:, seen].T)[0]
        left[:, seen] -= left[:, seen] @ basis @ basis.T
        return left

    def is_foreign(self, eem: Array) -> bool:
        """Whether its residual has a structure well beyond any that the standards showed."""
        left = self.residuals(eem[None])
        seen = ~np.isnan(left)
        signal = np.sum(eem[seen[0]] ** 2, keepdims=True)
        misfit = misfit_of(np.nan_to_num(left), seen, signal, self.profile_noise)
        return bool(misfit.relative[0] > max(_OVER_USUAL * self.misfit, self.rare_misfit))


@dataclass(frozen=True)
class Readout:
    """One analyte as a linear function of an EEM without interferents."""

    coefficients: Array
    """(first, second): applied to the EEM, with `offset` added."""
    offset: float
    response: Array
    """(first, second): the signal that a unit of the analyte brings with it."""
    reference_variance: float
    """The standards' scatter beyond their noise, which a sample inherits by its leverage."""

    def passed_on(self, basis: Array) -> Array:
        """The share of the response that is read after projection on the first 1, 2, ... of
        some orthonormal, flattened directions."""
        return np.cumsum((basis @ self.coefficients.ravel()) * (basis @ self.response.ravel()))

    def without_shrinkage(self, expected: Expected, standards: Array) -> "Readout":
        """A regression on a few noisy standards reads them partly by their noise, which an unknown
        does not share. This moves that part of the coefficients onto the expected signal."""
        basis = expected.basis.reshape(len(expected.basis), -1)
        to_scores, centre = np.linalg.pinv(basis), np.nan_to_num(expected.centre).ravel()
        centred = np.nan_to_num(standards - expected.centre).reshape(len(standards), -1)
        scores = centred @ to_scores
        by_residual = (centred - scores @ basis) @ self.coefficients.ravel()
        moved = np.linalg.lstsq(np.column_stack([np.ones(len(scores)), scores]), by_residual)[0]
        added = to_scores @ moved[1:]
        return replace(
            self,
            coefficients=self.coefficients + added.reshape(self.coefficients.shape),
            offset=float(self.offset + moved[0] - added @ centre),
        )

    def left_out(self, expected: Expected, standards: Array, known: Array) -> Array:
        """What it would read in each standard had the others set it, from their leverages."""
        basis = expected.basis.reshape(len(expected.basis), -1)
        centred = np.nan_to_num(standards - expected.centre).reshape(len(standards), -1)
        design = np.column_stack([np.ones(len(known)), centred @ np.linalg.pinv(basis)])
        signal = np.nan_to_num(expected.centre).ravel() + design[:, 1:] @ basis
        errors = signal @ self.coefficients.ravel() + self.offset - known
        return known + errors / np.maximum(1 - leverages(design), 1e-6)


def from_profiles(factors: Factors, seen: Array, misfit: float, profile_noise: float) -> Expected:
    """The span of the patterns that the standards' `factors` hold."""
    spread = np.linalg.qr(factors.scores, mode="r")
    basis = (spread @ factors.patterns()).reshape(-1, *seen.shape) * seen
    return Expected(np.where(seen, 0.0, np.nan), basis, misfit, profile_noise)


def from_standards(
    table: CompleteTable, shape: tuple[int, ...], folds: Indices, readouts: list[Readout]
) -> Expected:
    """The principal components that stand out from the noise, and as many more as the analytes
    need: one that lay outside the basis would be set aside as an interferent."""
    spectra = table.values

    def folded(rows: Array) -> Array:
        whole = np.full((len(rows), np.prod(shape)), np.nan)
        whole[:, table.channels] = rows
        return whole.reshape(-1, *shape)

    def expected_of(rows: Indices) -> Expected:
        # Noise in the basis would pass for signal that no interferent shares, and shrink the
        # scores. At these sizes the centre and each direction have the noise of one standard.
        space, root = principal_subspace(spectra, rows), np.sqrt(len(rows))
        basis = np.sqrt(space.variances[:count, None]) * space.basis[:count]
        clean = denoised(folded(root * np.vstack([space.centre, basis])), noise)
        return Expected(clean[0] / root, np.nan_to_num(clean[1:]), 0.0, noise**2)

    eems, everyone = folded(spectra), np.arange(len(spectra))
    noise = float(np.sqrt(np.mean(noise_levels(eems) ** 2)))
    whole = principal_subspace(spectra, everyone)
    sizes = np.sqrt(whole.variances * len(spectra))
    floor = max(noise_ceiling(noise, spectra.shape), BLEMISH * float(np.linalg.norm(sizes)))
    directions = np.nan_to_num(folded(whole.basis)).reshape(len(sizes), -1)
    lost = np.max([np.abs(each.passed_on(directions) - 1) for each in readouts], axis=0)
    lost[: max(int((sizes > floor).sum()), 1) - 1] = np.inf
    count = int(np.argmax(lost <= max(_LOST_RESPONSE, lost.min()))) + 1

    # A few standards fit their own components exactly, so only those left out show the misfit.
    for fold in range(count_of(folds)):
        eems[folds == fold] = expected_of(everyone[folds != fold]).residuals(eems[folds == fold])
    misfit = misfit_of(np.nan_to_num(eems), ~np.isnan(eems), np.vecdot(spectra, spectra), noise**2)
    # A standard that alone holds some species is far off when left out, whatever the instrument.
    usual = np.quantile(misfit.relative, _USUAL_QUANTILE, method="lower")
    rare = np.quantile(misfit.relative, _RARE_QUANTILE) if len(spectra) >= _MANY_STANDARDS else 0.0
    return replace(expected_of(everyone), misfit=float(usual), rare_misfit=float(rare))
