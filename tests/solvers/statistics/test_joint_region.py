import numpy as np
import pytest

from app.solvers.statistics.joint_region import joint_region

# Table 2 of the SWANRF paper.
HONOKIOL = (
    [62.4, 93.6, 124.8, 156.0, 78.0, 93.6, 124.8],
    [64.2, 97.4, 126.2, 155.0, 81.5, 94.7, 124.1],
)
MAGNOLOL = (
    [134.0, 107.2, 80.4, 53.6, 107.2, 80.4, 53.6],
    [135.2, 108.4, 79.3, 55.2, 99.2, 72.6, 50.3],
)


@pytest.mark.parametrize(
    ("table", "expected"), [(HONOKIOL, (0.958, 5.843, 6.577)), (MAGNOLOL, (1.010, -3.167, 0.910))]
)
def test_the_papers_table(table, expected):
    region = joint_region(*np.array(table))
    found = region.slope, region.intercept, region.f, region.f_critical
    assert found == pytest.approx((*expected, 5.786), abs=6e-4)
    away = np.array([region.intercept, region.slope - 1])
    assert away @ np.linalg.solve(region.covariance, away) == pytest.approx(2 * region.f)


def test_an_unbiased_method_is_inside_95_times_in_100():
    rng, known = np.random.default_rng(0), np.linspace(1, 10, 6)
    regions = [joint_region(known, rng.normal(known, 0.3)) for _ in range(2000)]
    assert np.mean([each.f <= each.f_critical for each in regions]) == pytest.approx(
        0.95, abs=0.015
    )


@pytest.mark.parametrize("known", [[1.0, 2], [3.0, 3, 3]])
def test_too_little_gives_no_region(known):
    assert joint_region(np.array(known), np.arange(len(known), dtype=float)) is None
