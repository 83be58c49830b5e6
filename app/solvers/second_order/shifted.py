"""The rival account of some unknowns: that the expected bands have moved or widened in them.

Interferents soak up such a change and leave no residual, while the reading is off by the change
over the selectivity. So the standards are warped towards the unknowns. Where that does as well as
further interferents do, or better, the reading is made to span both accounts.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from app.solvers.multiway.gauss_newton import EXACT, Descent, descend
from app.solvers.second_order.ladder import Ladder
from app.solvers.second_order.readings import HIDDEN_WAVES, Readings, concentrations
from app.solvers.second_order.reference import Reference
from app.solvers.second_order.warping import Response, Warps
from app.solvers.types import Array

_CHANCE = 1e-4
_PLAUSIBLE = 0.1  # a change of a profile of unit length: about 3 nm in a usual band
_FURTHEST = 0.2  # a band that differs more is another species'
_SPARE_GAIN = 2.5  # in noise variances, for each profile point of a spare interferent
_NEARLY = 0.85  # of what has to be gained
_LOST = 0.25  # of the analyte that the warp finds
_STEPS = 4
_NUDGE = 1e-4


def allowing_for_shifts(
    readings: Readings, ladder: Ladder[Descent], reference: Reference, weights: Array
) -> Readings:
    top, standards = ladder.rungs[-1], len(reference.samples)
    best, misfit = top.fits[0].point, top.misfit.pooled()
    if not any(best.data.slow_waves):
        return readings
    noise = max(misfit.residual[0] / misfit.cells[0], EXACT * best.data.total)
    # Of standards and unknowns, those that hold less decide how well their bands can be compared.
    held = [np.sum(s**2) for s in np.split(best.scores[:, : reference.count], [standards])]
    doubt = np.average([noise, reference.noise], weights=held)
    # What the interval allows for already is no evidence.
    doubt += max(misfit.smooth[0], ladder.usual**2 * misfit.signal[0]) / HIDDEN_WAVES
    warps = Warps(best, reference.profiles, standards)
    spare = _SPARE_GAIN * noise * sum(best.data.weights.shape)
    for rung in ladder.rungs:
        plain = rung.fits[0].point
        to_gain = max(
            doubt * chdtri(warps.count, _CHANCE),
            plain.loss - best.loss - spare * (top.interferents - rung.interferents),
        )
        rival = _Rival(
            warps, np.zeros(warps.count), warps.response(plain, reference.profiles), doubt
        )
        if not rival.foreseen_gain() > _NEARLY * to_gain:
            continue
        rival = rival.settled()
        gain = plain.loss - rival.response.point.loss
        if gain < _NEARLY * to_gain or (size := warps.size(rival.amounts)) > _FURTHEST:
            continue
        value, variance = rival.read(reference, weights)
        # No real change is exactly a warp, and a near one is likelier than an analyte that is
        # gone while its look-alike has come.
        counts = (gain > to_gain) | (readings.value < _LOST * value)
        if (counts := counts & np.isfinite(variance)).any():
            halfway = np.where(counts, value - readings.value, 0) / 2
            return replace(
                readings,
                value=readings.value + halfway,
                disagreement=readings.disagreement + np.where(counts, variance, 0) + halfway**2,
                band_shift=np.where(counts, size, np.nan),
            )
    return readings


@dataclass(frozen=True)
class _Rival:
    warps: Warps
    amounts: Array
    response: Response
    doubt: float
    """The variance that a gain in loss is judged by."""

    def foreseen_gain(self) -> float:
        """By one linear step, if that stays within reach."""
        step = self._step()
        return float(step @ self.response.pull) * (self.warps.size(step) < _FURTHEST)

    def settled(self) -> "_Rival":
        rival, plain = self, self.response.point
        for _ in range(_STEPS):
            amounts = rival.amounts + np.nan_to_num(rival._step())
            amounts = np.clip(amounts, -_FURTHEST, _FURTHEST)
            profiles = self.warps.profiles(amounts)
            start = self.warps.applied(plain, profiles).moved_to(rival.response.point.profiles)
            point = descend(start, tolerance=1e-5, max_iterations=15).point
            rival = replace(self, amounts=amounts, response=self.warps.response(point, profiles))
        return rival

    def read(self, reference: Reference, weights: Array) -> tuple[Array, Array]:
        """The concentrations, and the variance that the warp leaves in them."""
        analytes = reference.components
        value, *nudged = (
            concentrations(reference, point.scores[:, analytes], weights)[0]
            for point in (self.response.point, *self.response.nudged(_NUDGE))
        )
        slopes = (nudged - value) / _NUDGE
        variance = np.einsum("jka,jl,lka->ka", slopes, self._covariance(), slopes)
        # A band that widens may keep its height or its area.
        widening = self.warps.moves(self.amounts)[:, 1, analytes].sum(axis=0)
        return value, np.abs(variance) + (widening * value / 2) ** 2

    def _expected_size(self) -> float:
        """What cannot be seen of a warp is taken to be as large as what can."""
        return float(np.abs(self.amounts).max()) or _PLAUSIBLE

    def _covariance(self) -> Array:
        prior = np.eye(len(self.amounts)) / self._expected_size() ** 2
        return np.linalg.inv(self.response.curvature / self.doubt + prior)

    def _step(self) -> Array:
        restraint = self.amounts / self._expected_size() ** 2
        return self._covariance() @ (self.response.pull / self.doubt - restraint)
