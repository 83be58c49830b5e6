import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorly import tucker_to_tensor
from tensorly.decomposition import tucker as tensorly_tucker

from app.solvers.multiway.compression import unfolding
from app.solvers.multiway.observations import observe
from app.solvers.multiway.tucker import tucker
from app.solvers.multiway.tucker_sizes import attainable, choose_sizes
from tests.support.arrays import planted_tucker

CASES = [((12, 20, 30), (2, 3, 5)), ((8, 10, 12, 9), (3, 2, 4, 3)), ((1, 20, 30), (1, 3, 3))]


def with_gaps(values, hidden, holes):
    rng = np.random.default_rng(0)
    missing = (rng.random(values.shape) < holes) | (rng.random(values.shape[1:]) < hidden)
    return np.where(missing, np.nan, values)


@given(st.lists(st.integers(1, 4), min_size=3, max_size=4), st.integers(-12, 12))
def test_exact_data_give_their_sizes_and_a_tidy_model_in_any_unit(sizes, power):
    sizes = attainable(sizes)
    values = planted_tucker(power + 12, (6, 7, 9, 8)[: len(sizes)], sizes, noise=0) * 10.0**power
    values.flags.writeable = False
    assert choose_sizes(observe(values), {}) == sizes
    model = tucker(observe(values), sizes).model
    np.testing.assert_allclose(model.reconstruct(), values, atol=1e-7 * np.abs(values).max())
    for way, profiles in enumerate([model.scores, *model.profiles]):
        np.testing.assert_allclose(profiles.T @ profiles, np.eye(sizes[way]), atol=1e-9)
        slices = unfolding(model.core, way) / np.linalg.norm(model.core)
        ordered = np.diag(np.sort((slices**2).sum(axis=1))[::-1])
        np.testing.assert_allclose(slices @ slices.T, ordered, atol=1e-9)


@pytest.mark.parametrize(("hidden", "holes"), [(0, 0), (0.2, 0), (0.1, 0.2)])
@pytest.mark.parametrize(("shape", "sizes"), CASES)
def test_the_sizes_are_found_and_the_fit_is_tensorlys(shape, sizes, hidden, holes):
    values = with_gaps(planted_tucker(1, shape, sizes), hidden, holes)
    observed = ~np.isnan(values)
    theirs = tensorly_tucker(np.nan_to_num(values), sizes, mask=observed, tol=1e-10, random_state=0)
    fit = tucker(observe(values), sizes, tolerance=1e-9)
    assert fit.converged
    for model in (tucker_to_tensor(theirs), fit.model.reconstruct()):
        squares = np.nansum((values - model) ** 2)
        assert fit.residual_sum_of_squares == pytest.approx(squares, rel=3e-4)
    assert choose_sizes(observe(values), {}) == sizes


def test_too_small_a_core_still_reaches_tensorlys_minimum():
    values = planted_tucker(2, (10, 14, 12), (5, 5, 5))
    theirs = tensorly_tucker(values, (2, 3, 2), tol=1e-12, n_iter_max=500, random_state=0)
    squares = ((values - tucker_to_tensor(theirs)) ** 2).sum()
    assert tucker(observe(values), (2, 3, 2)).residual_sum_of_squares <= squares * (1 + 1e-5)


def test_noise_alone_gets_the_smallest_core():
    values = np.random.default_rng(0).normal(size=(10, 20, 30))
    assert choose_sizes(observe(values), {}) == (1, 1, 1)
