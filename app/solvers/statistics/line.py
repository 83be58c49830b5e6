"""The line of score against concentration, and the errors that the standards reveal.

Each score has a known spectral variance. Scatter beyond it is put down to preparing and measuring
a solution, and is either proportional to the concentration or constant.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtri, stdtrit

from app.solvers.types import Array

ASSUMED_SCATTER, _ASSUMED_FREEDOM = 0.01, 10  # relative; careful volumetric work
_FEWEST_FOR_INTERCEPT = 4
_INTERCEPT_CONFIDENCE = 0.995
_EXCESS_CHANCE = 0.2  # scatter that spectral noise gives this often is left at that
_CONSTANT_MARGIN = 2.0  # in log-likelihood; pipetting errors are proportional by nature


@dataclass(frozen=True)
class Line:
    """Variances are in squared concentration."""

    solver: Array
    """(2, standards): gives intercept and slope from the standards' scores."""
    spectral_covariance: Array
    """(2, 2), of intercept and slope, both divided by the slope."""
    excess_covariance: Array
    constant_variance: float
    relative_variance: float
    degrees_of_freedom: int
    """Of the excess. Zero when one standard cannot show any."""

    def variances(self, concentration: Array) -> tuple[Array, Array]:
        """The spectral and excess variance that a new sample inherits at this concentration."""
        design = np.stack([np.ones_like(concentration), concentration], axis=-1)
        spectral, excess = (
            ((design @ covariance) * design).sum(axis=-1)
            for covariance in (self.spectral_covariance, self.excess_covariance)
        )
        return spectral, excess + self.constant_variance + self.relative_variance * concentration**2


def fit_line(concentrations: Array, scores: Array, score_variances: Array) -> Line:
    """Through the origin, unless the standards clearly show an intercept. Some concentration
    must differ from zero.

    Standards of one concentration may be scans of one solution, and share its error. So the
    line through each level's mean is taken where it shows more scatter.
    """
    line = _best(concentrations, scores, score_variances)
    levels, counts = np.unique(concentrations, return_counts=True)
    if counts.max() > 1 and np.count_nonzero(levels) > 1:
        means = (levels[:, None] == concentrations) / counts[:, None]
        of_means = _best(levels, means @ scores, means**2 @ score_variances)
        if of_means.variances(levels)[1].sum() > line.variances(levels)[1].sum():
            return replace(of_means, solver=of_means.solver @ means)
    return line


def with_assumed_scatter(line: Line) -> Line:
    """For standards that cannot show the error of preparing a solution, which they share."""
    shared = np.diag([0, ASSUMED_SCATTER**2])
    line = replace(line, excess_covariance=line.excess_covariance + shared)
    if line.relative_variance > ASSUMED_SCATTER**2:
        return line
    freedom = line.degrees_of_freedom if line.constant_variance else _ASSUMED_FREEDOM
    return replace(line, relative_variance=ASSUMED_SCATTER**2, degrees_of_freedom=freedom)


def _best(concentrations: Array, scores: Array, score_variances: Array) -> Line:
    through_origin = _fit(concentrations, scores, score_variances, intercept=False)
    if len(scores) < _FEWEST_FOR_INTERCEPT or len(np.unique(concentrations)) < 2:
        return through_origin
    free = _fit(concentrations, scores, score_variances, intercept=True)
    offset, slope = free.solver @ scores
    error = np.sqrt(free.spectral_covariance[0, 0] + free.excess_covariance[0, 0])
    limit = stdtrit(free.degrees_of_freedom, _INTERCEPT_CONFIDENCE)
    return free if abs(offset) > limit * error * abs(slope) else through_origin


def _fit(concentrations: Array, scores: Array, variances: Array, *, intercept: bool) -> Line:
    top = np.abs(concentrations).max()
    levels = concentrations / top
    design = np.column_stack([np.ones(len(levels)) * intercept, levels])
    freedom = len(levels) - 1 - intercept
    variances = variances + (1e-9 * np.abs(scores).max()) ** 2 + 1e-200

    def solve(total: Array) -> tuple[Array, float]:
        root = np.sqrt(total)
        solver = np.linalg.pinv(design / root[:, None], rtol=1e-14) / root
        residuals = (scores - design @ (solver @ scores)) / root
        return solver, float(residuals @ residuals)

    def excess(shape: Array) -> tuple[float, float]:
        """Paule and Mandel's estimate of the variance of this shape, and its log-likelihood."""
        size = 0.0
        if freedom and solve(variances)[1] > chdtri(freedom, _EXCESS_CHANCE):
            low, high = (
                np.log(variances.min() * 1e-6),
                np.log(scores @ scores * 1e4 + variances.max()),
            )

            def surplus(log_size: float) -> float:
                return solve(variances + np.exp(log_size) * shape)[1] - freedom

            if surplus(high) > 0:
                return 0.0, -np.inf
            size = np.exp(brentq(surplus, low, high, xtol=1e-3)) if surplus(low) > 0 else 0.0
        total = variances + size * shape
        return size, -0.5 * (np.log(total).sum() + solve(total)[1])

    (relative, proportional_fit), (constant, constant_fit) = map(excess, (levels**2, levels**0))
    if constant_fit > proportional_fit + _CONSTANT_MARGIN:
        relative = 0.0
    else:
        constant = 0.0
    added = constant + relative * levels**2
    solver = solve(variances + added)[0] / [[1], [top]]
    slope_squared = (solver[1] @ scores) ** 2 + 1e-300
    return Line(
        solver=solver,
        spectral_covariance=solver * variances @ solver.T / slope_squared,
        excess_covariance=solver * added @ solver.T / slope_squared,
        constant_variance=constant / slope_squared,
        relative_variance=relative / top**2 / slope_squared,
        degrees_of_freedom=freedom,
    )
