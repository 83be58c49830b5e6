import numpy as np
import pytest

from app.solvers.statistics.component_choice import haaland_thomas, skill
from app.solvers.statistics.control_limits import control_limits
from app.solvers.statistics.detection import has_detection_limits


@pytest.mark.parametrize(("samples", "chosen"), [(10, 2), (50, 3), (5000, 4)])
def test_more_samples_resolve_smaller_gains(samples, chosen):
    assert haaland_thomas(np.array([3, 1.2, 1.05, 1, 1.1]), samples=samples) == chosen


@pytest.mark.parametrize(
    ("error", "samples", "expected"),
    [(0.95, 500, "none"), (0.8, 500, "weak"), (0.5, 500, "useful"), (0.5, 5, "weak")],
)
def test_skill_needs_a_gain_that_is_large_and_not_chance(error, samples, expected):
    assert skill(error, spread=1, samples=samples) == expected


@pytest.mark.parametrize("degrees", [1, 5, 300])
def test_limits_pass_new_values_and_stop_far_ones(degrees):
    rng = np.random.default_rng(0)
    limits = [control_limits(rng.chisquare(degrees, 40), floor=1e-9) for _ in range(100)]
    new = rng.chisquare(degrees, 5000)
    assert np.mean([new > each.warning for each in limits]) < 0.02
    assert np.mean([new > each.rejection for each in limits]) < 0.004
    assert max(each.rejection for each in limits) < 20 * np.quantile(new, 0.9)


def test_one_wild_standard_does_not_open_the_limits():
    values = np.random.default_rng(1).chisquare(10, 50)
    clean = control_limits(values, floor=1e-9)
    assert control_limits(np.append(values, 1e9), floor=1e-9).rejection < 1.3 * clean.rejection


@pytest.mark.parametrize(
    ("references", "error", "expected"),
    [
        (np.linspace(0.5, 10, 20), 0.05, True),
        (np.linspace(0, 10, 20), 1, True),
        (np.linspace(83, 90, 20), 0.2, False),
        (np.linspace(-60, 6, 20), 1, False),
        (np.geomspace(0.2, 9, 200), 0.5, False),
    ],
    ids=["trace", "blanks", "octane", "freezing point", "bulk property"],
)
def test_detection_limits_apply_to_amounts_near_zero(references, error, expected):
    assert has_detection_limits(references, error=error) is expected
