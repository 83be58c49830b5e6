"""What one fit of standards and unknowns says about each analyte in each unknown."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from app.solvers.columns import congruence
from app.solvers.multiway.gauss_newton import Descent
from app.solvers.multiway.trilinear import Profiles, columns, patterns
from app.solvers.second_order.influence import ScoreErrors, score_errors
from app.solvers.second_order.ladder import Fit, Ladder, Rung
from app.solvers.second_order.reference import Reference
from app.solvers.types import Array

_SIZE_PER_BEND = 8.0
HIDDEN_WAVES = 5.0  # independent ones, in a smooth error
_FAINTNESS = 8.0
_RIVAL_LOSS = 9.0  # in noise variances: three standard errors


@dataclass(frozen=True)
class Readings:
    """Arrays of (unknowns, analytes). Variances are in squared concentration."""

    value: Array
    noise_variance: Array
    misfit_variance: Array
    disagreement: Array
    """The variance between fits that the data cannot choose among."""
    sensitivity: Array
    """Net signal per unit of concentration."""
    selectivity: Array
    noise_share: Array
    noise: Array
    """The root mean square residual, in units of the signal."""
    misfit: Array
    """The smooth part of the residual, as a fraction of the signal."""
    profile_match: Array
    band_shift: Array
    """The relative change of the expected bands, if a rival fit found one; otherwise NaN."""
    interferents: Array
    converged: Array

    @property
    def variance(self) -> Array:
        return self.noise_variance + self.misfit_variance + self.disagreement

    @property
    def size_variance(self) -> Array:
        """An effect that bends a spectrum, as an inner filter does, changes its size several
        times more, and no residual shows that part."""
        return (_SIZE_PER_BEND * self.misfit * self.value) ** 2

    @classmethod
    def blank(cls, unknowns: int, analytes: int) -> Self:
        return cls(*(np.full((unknowns, analytes), np.nan) for _ in fields(cls)))

    def of_analyte(self, at: int) -> "Readings":
        return Readings(*(each[:, at] for each in self.arrays()))

    def of_samples(self, rows: Array) -> "Readings":
        return Readings(*(each[rows] for each in self.arrays()))

    def arrays(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def replaced(self, rows: Array, other: Self) -> "Readings":
        """These readings, with the given rows taken from `other`, which has only those."""
        merged = [np.array(each) for each in self.arrays()]
        for into, new in zip(merged, other.arrays(), strict=True):
            into[rows] = new
        return Readings(*merged)


@dataclass(frozen=True)
class Solution:
    """What a rung's fits give, whatever their model. Arrays broadcast to (unknowns, analytes)."""

    values: list[Array]
    """One for each start, the best first."""
    losses: list[float]
    slope: Array
    errors: ScoreErrors
    profile_match: Array
    converged: bool
    profile_points: int
    """How many numbers one interferent's profiles hold."""


def concentrations(reference: Reference, scores: Array, weights: Array) -> tuple[Array, Array]:
    """From the analytes' scores in the reference's samples and then the weighted unknowns:
    the concentrations (unknowns, analytes), and each analyte's slope."""
    standards = len(reference.samples)
    solvers = np.array([line.solver for line in reference.lines])
    intercept, slope = np.einsum("apl,la->pa", solvers, scores[:standards])
    slope = np.where(slope == 0, np.nan, slope)
    return (scores[standards:] / weights[:, None] - intercept) / slope, slope


def profile_match(reference: Reference, profiles: Profiles, seen: Array) -> Array:
    """The congruence of each analyte's fitted pattern with its stored one, over `seen` cells."""
    stored = patterns(*columns(reference.profiles, reference.components))
    found = patterns(*profiles)
    return np.abs(congruence(stored.T[seen.ravel()], found.T[seen.ravel()]).diagonal())


def _faintness(rung: Rung[Fit], points: int) -> float:
    """First-order errors are too small when the last interferent barely rises above the noise
    that its profiles could have fitted. This factor on the variance restores the coverage."""
    misfit = rung.misfit.pooled()
    noise_fitted = points * misfit.residual[0] / max(misfit.cells[0], 1)
    return 1 + min(_FAINTNESS * noise_fitted / max(rung.gain.sum(), 1e-300), 3)


def read(
    rung: Rung[Descent], ladder: Ladder[Descent], *, reference: Reference, weights: Array
) -> Readings:
    point, components = rung.fits[0].point, reference.components
    found = [concentrations(reference, f.point.scores[:, components], weights) for f in rung.fits]
    value, slope = found[0]
    solvers = np.array([line.solver for line in reference.lines])
    baselines = weights[:, None, None] * (solvers[:, 0] + value[:, :, None] * solvers[:, 1])
    solution = Solution(
        values=[each for each, _ in found],
        losses=[fit.point.loss for fit in rung.fits],
        slope=slope,
        errors=score_errors(point, components, start=len(reference.samples), baselines=baselines),
        profile_match=profile_match(
            reference, columns(point.profiles, components), point.data.seen
        ),
        converged=rung.fits[0].converged,
        profile_points=sum(point.data.weights.shape),
    )
    return with_errors(rung, solution, ladder, weights)


def with_errors(
    rung: Rung[Fit], solution: Solution, ladder: Ladder[Fit], weights: Array
) -> Readings:
    """`weights` are what each unknown was multiplied by."""
    value, errors = solution.values[0], solution.errors
    scale = (weights[:, None] * solution.slope) ** -2.0
    misfit = rung.misfit.pooled()
    slack = _RIVAL_LOSS * misfit.residual[0] / max(misfit.cells[0], 1)
    rivals = np.array(solution.values)[np.array(solution.losses) <= solution.losses[0] + slack]
    # Spare components can soak up the instrument's usual misfit, but not undo its effect.
    # An unseen fluorophore is no spread of waves: all of it may pass for the analyte.
    share = max(ladder.usual**2 / HIDDEN_WAVES, ladder.unseen**2)
    hidden = share * rung.misfit.signal[:, None] / errors.selectivity**2
    noise = np.sqrt(rung.misfit.residual / np.maximum(rung.misfit.cells, 1)) / weights
    return Readings(
        *np.broadcast_arrays(
            value,
            errors.noise_variance * scale * _faintness(rung, solution.profile_points),
            np.maximum(errors.misfit_variance, hidden) * scale,
            ((rivals - value) ** 2).max(axis=0) / 4,
            errors.selectivity * np.abs(solution.slope),
            errors.selectivity,
            errors.noise_share,
            noise[:, None],
            np.maximum(rung.misfit.relative, ladder.usual)[:, None],
            solution.profile_match,
            np.nan,
            float(rung.interferents),
            solution.converged,
        )
    )
