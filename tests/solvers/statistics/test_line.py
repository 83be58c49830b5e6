import numpy as np
import pytest
from scipy.special import stdtrit

from app.solvers.statistics.line import fit_line

LEVELS = np.array([0.0, 1, 2, 4, 6, 8, 10, 12])


def test_one_standard_gives_a_line_through_the_origin():
    line = fit_line(np.array([4.0]), np.array([10.0]), np.array([0.01]))
    np.testing.assert_allclose(line.solver @ [10.0], [0, 2.5], atol=1e-12)
    assert line.variances(np.array([4.0]))[0] == pytest.approx(0.01 / 2.5**2)


def test_a_clear_intercept_is_kept_and_matches_ordinary_regression():
    scores = 5 + 2 * LEVELS + np.random.default_rng(0).normal(0, 0.1, len(LEVELS))
    line = fit_line(LEVELS, scores, np.full(len(LEVELS), 0.02))
    np.testing.assert_allclose(line.solver @ scores, np.polyfit(LEVELS, scores, 1)[::-1])


@pytest.mark.parametrize(("relative", "constant"), [(0.03, 0), (0, 0.2)])
def test_intervals_cover_errors_that_the_spectra_do_not_show(relative, constant):
    rng, covered = np.random.default_rng(0), []
    levels = np.r_[LEVELS, 7]
    for _ in range(120):
        scores = 3 * rng.normal(levels, np.hypot(np.hypot(relative * levels, constant), 0.01))
        line = fit_line(LEVELS, scores[:-1], np.full(len(LEVELS), 0.03**2))
        intercept, slope = line.solver @ scores[:-1]
        found = (scores[-1:] - intercept) / slope
        half_width = stdtrit(line.degrees_of_freedom, 0.975) * np.sqrt(sum(line.variances(found)))
        covered.append(abs(found - 7) <= half_width)
    assert 0.89 <= np.mean(covered) <= 0.995
