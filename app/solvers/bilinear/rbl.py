"""Residual bilinearisation: reading an EEM after setting its interferents aside."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from app.solvers.bilinear.expected import Expected, Readout
from app.solvers.bilinear.separation import Problem, Separation, Settled, settle
from app.solvers.multiway.misfit import Misfit, misfit_of
from app.solvers.multiway.missing import interpolated
from app.solvers.multiway.noise import noise_levels
from app.solvers.second_order.consensus import consensus
from app.solvers.second_order.influence import lone_errors
from app.solvers.second_order.ladder import Ladder, Rung, needed, worth_weighing
from app.solvers.second_order.readings import Readings, Solution, with_errors
from app.solvers.second_order.reference import MOST_MISFIT
from app.solvers.types import Array

_HIDDEN_WEIGHT = 1e-7
_FURTHEST_LEVERAGE = 100.0  # costs as much as a cell that is off by the noise
_FIRST_ITERATIONS, _MOST_ITERATIONS = 12, 150


def most_interferents(shape: tuple[int, ...]) -> int:
    """More would leave too little residual to judge the fit by."""
    return min(shape) // 2


def read_sample(
    eem: Array, expected: Expected, readouts: list[Readout], interferents: int | None = None
) -> Readings:
    """The readings, (1, analytes), of one EEM with NaN for missing cells. The count of its
    interferents is chosen where none is given."""
    expected = replace(expected, misfit=min(expected.misfit, MOST_MISFIT))
    sample = _Sample(eem, expected, readouts)
    ladder = worth_weighing(
        sample.rungs(interferents), interferents, expected.misfit, min(eem.shape)
    )
    return consensus(ladder, sample.read)


class _Sample:
    """One EEM and its calibration, turned so that the shorter way comes last."""

    def __init__(self, eem: Array, expected: Expected, readouts: list[Readout]) -> None:
        def turned(landscapes: Array) -> Array:
            return landscapes.mT if eem.shape[0] < eem.shape[1] else landscapes

        self.expected, self.readouts = expected, readouts
        self.centre, self.basis = turned(expected.centre), turned(expected.basis)
        self.coefficients = turned(np.array([each.coefficients for each in readouts]))
        self.centred = turned(eem) - self.centre
        self.seen = ~np.isnan(self.centred)
        self.signal = np.nansum((self.centred + self.centre) ** 2).reshape(1)
        self.problem = Problem(
            stack=np.dstack([np.nan_to_num(self.centred), *(self.basis * self.seen)]),
            weights=np.where(self.seen, 1.0, _HIDDEN_WEIGHT),
            restraint=float(noise_levels(self.centred[None])[0] ** 2 / _FURTHEST_LEVERAGE),
        )

    def rungs(self, asked: int | None) -> Iterator[Rung[Settled]]:
        starts, below = [np.empty((self.seen.shape[1], 0))], None
        at_zero = self._directions(self.centred - np.tensordot(self._zero_scores(), self.basis, 1))
        for count in range(most_interferents(self.seen.shape) + 1):
            fits = [settle(Separation(self.problem, each), _FIRST_ITERATIONS) for each in starts]
            fits.sort(key=lambda fit: fit.separation.loss)
            misfit = self._misfit(fits[0])
            is_needed = needed(below, misfit, self.expected.misfit)
            if not fits[0].converged and (count == asked or is_needed.any()):
                fits[0] = settle(fits[0].separation, _MOST_ITERATIONS)
                misfit = self._misfit(fits[0])
            gain = (np.inf if below is None else below.residual) - misfit.residual
            yield Rung(count, fits, misfit, gain)
            best, below = fits[0].separation, misfit
            left_over = self._directions(best.residual)
            if not count:
                ordinary = left_over
            starts = [np.hstack([best.profiles, left_over[:, :1]]), at_zero[:, : count + 1]]
            if count:
                starts.append(ordinary[:, : count + 1])

    def read(self, rung: Rung[Settled], ladder: Ladder[Settled]) -> Readings:
        best, on_residual = rung.fits[0].separation, self.coefficients * self.seen
        on_scores = np.tensordot(self.coefficients, self.basis, axes=((1, 2), (1, 2)))
        offsets, slope, reference_variance = np.array(
            [(r.offset, np.linalg.norm(r.response), r.reference_variance) for r in self.readouts]
        ).T
        offsets = offsets + np.tensordot(self.coefficients, np.nan_to_num(self.centre))
        net = best.net_signals(on_scores, on_residual) * slope[:, None, None]
        separations = [fit.separation for fit in rung.fits]
        solution = Solution(
            values=[
                (offsets + on_scores @ each.scores + np.tensordot(on_residual, each.residual))[None]
                for each in separations
            ],
            losses=[each.loss for each in separations],
            slope=slope,
            errors=lone_errors(net, best.residual * self.seen, self.seen, rung.interferents),
            profile_match=np.array(np.nan),
            converged=rung.fits[0].converged,
            profile_points=sum(self.seen.shape),
        )
        readings = with_errors(rung, solution, ladder, np.ones(1))
        inherited = best.scores @ best.scores * reference_variance
        return replace(readings, noise_variance=readings.noise_variance + inherited)

    def _zero_scores(self) -> Array:
        """Those of no signal at all, which leave the whole EEM to the interferents."""
        basis = self.basis.reshape(len(self.basis), -1).T
        return np.linalg.lstsq(basis, -np.nan_to_num(self.centre).ravel())[0]

    def _directions(self, landscape: Array) -> Array:
        bridged = interpolated(np.where(self.seen, landscape, np.nan).T)
        return np.linalg.svd(bridged, full_matrices=False)[0]

    def _misfit(self, fit: Settled) -> Misfit:
        residual = fit.separation.residual * self.seen
        return misfit_of(residual[None], self.seen[None], self.signal, self.expected.profile_noise)
