import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cross_decomposition import PLSRegression

from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.folds import deal_folds
from app.solvers.regression.latent_model import fit_model, fit_models
from app.solvers.simulation import nir_mixtures

seeds = st.integers(0, 10_000)
wide_and_tall = pytest.mark.parametrize("shape", [(24, 90), (90, 24), (120, 24)])


def mixtures(seed, samples, channels):
    simulated = nir_mixtures(seed, samples, channels)
    return simulated.values, simulated.concentrations[:, 0]


def oracle(spectra, response, components, unknowns):
    return PLSRegression(components, scale=False).fit(spectra, response).predict(unknowns)


@given(seeds, st.integers(16, 70), st.integers(6, 80), st.integers(3, 9), st.integers(1, 6))
def test_held_out_estimates_equal_scikit_learns(seed, samples, channels, count, components):
    x, y = mixtures(seed, samples, channels)
    folds = deal_folds(np.arange(samples), count)
    found = cross_validate(x, y, folds, components=6).predictions[:, components - 1]
    for fold in range(count):
        out = folds == fold
        assert found[out] == pytest.approx(oracle(x[~out], y[~out], components, x[out]), abs=1e-6)


@pytest.mark.parametrize("shape", [(110, 700), (110, 30)])
def test_leave_one_out_is_right_across_blocks(shape):
    x, y = mixtures(1, *shape)
    found = cross_validate(x, y, np.arange(110), components=12).predictions[:, -1]
    for row in (0, 47, 48, 109):
        expected = oracle(np.delete(x, row, 0), np.delete(y, row), 12, x[[row]])
        assert found[row] == pytest.approx(expected[0], abs=1e-7)


@wide_and_tall
def test_weights_act_as_repeated_samples(shape):
    x, y = mixtures(2, *shape)
    draws = np.random.default_rng(0).integers(len(y), size=(3, len(y)))
    weights = np.array([np.bincount(draw, minlength=len(y)) for draw in draws])
    for model, draw in zip(fit_models(x, y, weights, components=5), draws, strict=True):
        scores, _ = model.project(x)
        assert model.estimate(scores) == pytest.approx(oracle(x[draw], y[draw], 5, x), abs=1e-8)
        assert np.cov(scores[draw].T, bias=True) == pytest.approx(np.eye(5), abs=1e-8)


@given(seeds, st.integers(14, 120), st.integers(9, 120), st.integers(1, 6), st.booleans())
def test_components_stop_at_the_rank(seed, samples, channels, rank, noisy):
    rng = np.random.default_rng(seed)
    amounts = rng.normal(size=(samples, rank))
    x = 3 + amounts * np.logspace(0, -2, rank) @ rng.normal(size=(rank, channels))
    y = amounts.sum(axis=1) + noisy * rng.normal(size=samples)
    design = np.column_stack([np.ones(samples), amounts])
    leverage = np.diag(hat := design @ np.linalg.pinv(design))

    validated = cross_validate(x, y, np.arange(samples), components=9)

    assert fit_model(x, y, components=9).components == validated.counts.max() == rank
    least_squares = y - (y - hat @ y) / (1 - leverage)
    assert validated.predictions[:, -1] == pytest.approx(least_squares, abs=1e-5)


@given(seeds, st.integers(1, 6), st.booleans())
def test_large_folds_stop_at_the_rank_too(seed, rank, noisy):
    rng = np.random.default_rng(seed)
    amounts, folds = rng.normal(size=(90, rank)), np.arange(90) % 3
    x = 3 + amounts * np.logspace(0, -2, rank) @ rng.normal(size=(rank, 12))
    y = amounts.sum(axis=1) + noisy * rng.normal(size=90)
    validated = cross_validate(x, y, folds, components=9)
    expected = oracle(x[folds > 0], y[folds > 0], rank, x[folds == 0])
    assert validated.counts.max() == rank
    assert validated.predictions[folds == 0, -1] == pytest.approx(expected, abs=1e-5)


@wide_and_tall
@pytest.mark.parametrize("x_scale", [1e-50, 1e-12, 1e12, 1e50])
@pytest.mark.parametrize("y_scale", [1e-50, 1e-6, 1e50])
def test_units_do_not_matter(shape, x_scale, y_scale):
    x, y = mixtures(3, *shape)
    folds = np.arange(len(y)) % 4
    plain = cross_validate(x, y, folds, components=10).predictions
    scaled = cross_validate(x * x_scale, y * y_scale, folds, components=10).predictions
    assert scaled / y_scale == pytest.approx(plain, abs=1e-7)


@wide_and_tall
def test_a_fold_with_a_constant_response_predicts_that_constant(shape):
    x, _ = mixtures(4, *shape)
    y = np.full(len(x), 0.3)
    y[0] = 5
    x.flags.writeable = y.flags.writeable = False
    validated = cross_validate(x, y, np.arange(len(x)), components=3)
    assert validated.counts[0] == 0
    assert validated.predictions[0] == pytest.approx(0.3)


def test_t_squared_at_zero_is_that_of_the_scores_moved_to_zero():
    x, y = mixtures(5, 30, 60)
    model = fit_model(x, y, components=6)
    scores, _ = model.project(x)
    q, estimates = model.response_loadings, model.estimate(scores)
    moved = scores - np.outer(estimates, q) / (q @ q)
    found = model.t_squared_at_zero((scores**2).sum(axis=1), estimates)
    assert model.estimate(moved) == pytest.approx(0, abs=1e-10)
    assert found == pytest.approx((moved**2).sum(axis=1))
