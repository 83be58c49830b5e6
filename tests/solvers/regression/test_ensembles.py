import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression

from app.solvers.regression.bagging import fit_bagging
from app.solvers.regression.boosting import Boosted, fit_boosting
from app.solvers.simulation import nir_mixtures
from tests.support.ikpls_loops import Loops

seeds = st.integers(0, 10_000)
shapes = st.tuples(st.integers(25, 70), st.integers(10, 90))
wide_and_tall = pytest.mark.parametrize("shape", [(60, 150), (150, 60)])
both = pytest.mark.parametrize("fit", [fit_bagging, fit_boosting])


def mixtures(seed, samples, channels):
    drawn = nir_mixtures(seed, samples, channels)
    return drawn.values, drawn.concentrations[:, 0]


@given(seeds, shapes, st.integers(1, 6), st.integers(1, 80))
def test_bagging_equals_a_loop_over_ikpls(seed, shape, components, members):
    x, y = mixtures(seed, *shape)
    found = fit_bagging(x, y, components=components, members=members, seed=seed)
    coefficients, intercept = Loops(components).bagging(x, y, members=members, seed=seed)
    assert found.predict(1.1 * x) == pytest.approx(1.1 * x @ coefficients + intercept, abs=1e-6)


def test_bagging_draws_the_samples_of_a_unit_together():
    x, y = mixtures(0, 20, 50)
    options = {"components": 4, "members": 9, "seed": 1}
    twice = fit_bagging(x.repeat(2, axis=0), y.repeat(2), units=np.arange(40) // 2, **options)
    assert twice.predict(x) == pytest.approx(fit_bagging(x, y, **options).predict(x))


@given(seeds, shapes, st.integers(1, 6), st.integers(10, 70))
def test_boosting_equals_one_round_after_another_in_ikpls(seed, shape, components, members):
    x, y = mixtures(seed, *shape)
    found = fit_boosting(x, y, components=components, members=members, seed=seed)
    coefficients, intercepts, votes = Loops(components).boosting(x, y, members=members, seed=seed)
    assert found.votes == pytest.approx(votes, abs=1e-6)
    assert x @ found.coefficients.T + found.intercepts == pytest.approx(
        x @ coefficients.T + intercepts, abs=1e-6
    )


def test_a_round_whose_loss_reaches_a_half_is_dropped_and_boosting_goes_on():
    x, y = mixtures(1, 60, 80)
    few, many = (fit_boosting(x, y, components=8, members=each, seed=0) for each in (80, 300))
    assert 0 < few.rounds_dropped < many.rounds_dropped
    assert len(many.votes) == 300 - many.rounds_dropped
    assert all(many.votes > 0)
    assert many.votes[: len(few.votes)] == pytest.approx(few.votes)


def test_plain_pls_is_left_when_every_round_is_dropped():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(400, 2)), np.arange(400) % 2.0  # every error is near the largest
    found = fit_boosting(x, y, components=1, members=20, seed=0)
    assert found.rounds_dropped == 20
    assert found.predict(x) == pytest.approx(PLSRegression(1, scale=False).fit(x, y).predict(x))


def test_boosting_answers_with_the_weighted_median():
    constants = np.zeros((4, 1)), np.array([9.0, 1, 5, 3])
    for votes, expected in (([1, 1, 1, 2], 3), ([5, 1, 1, 1], 9), ([1, 1, 2, 0.5], 5)):
        assert Boosted(*constants, np.array(votes), 0).predict(np.ones((1, 1))) == [expected]


@both
@wide_and_tall
def test_a_planted_concentration_is_recovered(fit, shape):
    x, y = mixtures(2, shape[0] + 40, shape[1])
    model = fit(x[40:], y[40:], components=10, members=60, seed=0)
    assert np.std(model.predict(x[:40]) - y[:40]) < 0.02 * y.std()


@both
@wide_and_tall
@pytest.mark.parametrize(("x_scale", "y_scale"), [(1, 1), (1e-40, 1e40), (1e40, 1e-40), (1, 0)])
def test_an_exact_relation_stays_exact_in_any_units(fit, shape, x_scale, y_scale):
    rng = np.random.default_rng(3)
    amounts = rng.normal(size=(shape[0], 3))
    x, y = x_scale * (2 + amounts @ rng.normal(size=(3, shape[1]))), y_scale * amounts[:, 0]
    model = fit(x[10:], y[10:], components=8, members=30, seed=0)
    assert model.predict(x[:10]) == pytest.approx(y[:10], rel=0, abs=1e-8 * y_scale)
