import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, nnls
from tensorly import cp_to_tensor
from tensorly.decomposition import constrained_parafac

from app.solvers.columns import unit_columns
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.shapes import Shape, banded_product, curvature_penalty
from app.solvers.multiway.trilinear import Factors
from app.solvers.multiway.unimodal import nearest_unimodal
from app.solvers.simulation import gaussian
from tests.support.arrays import has_one_peak, worst_match


def peaks(seed, centres, shape=(5, 30, 12), noise=0.1):
    rng = np.random.default_rng(seed)
    elution = gaussian(np.arange(shape[1])[:, None], np.array(centres), 4)
    scores, *others = (rng.random((size, len(centres))) for size in (shape[0], *shape[2:]))
    truth = Factors(scores, [elution, *others])
    return truth, truth.reconstruct() + noise * rng.normal(size=shape)


def shape_of(points, weight=0.0, unimodal=False):
    return Shape(weight * curvature_penalty(np.arange(float(points))), unimodal)


@given(st.integers(1, 9), st.integers(0, 10_000))
def test_the_nearest_unimodal_profile_is_the_best_over_every_peak(size, seed):
    rng = np.random.default_rng(seed)
    target, weights = rng.normal(0.5, 1, size), rng.uniform(0.1, 3, size)
    at, root = np.arange(size), np.sqrt(weights)
    # A profile with a given peak is a positive sum of the plateaus that hold that point.
    plateaus = [
        np.array([(at >= low) & (at <= high) for low in at[: top + 1] for high in at[top:]])
        for top in at
    ]
    least = min(nnls((each * root).T, target * root)[1] for each in plateaus)
    found = nearest_unimodal(target, weights)
    assert has_one_peak(found)
    assert np.linalg.norm((found - target) * root) == pytest.approx(least, abs=1e-9)


def test_the_penalty_is_on_second_differences_and_spares_a_line_on_uneven_points():
    second = np.diff(np.eye(7), 2, axis=0)
    even = curvature_penalty(np.arange(0, 35, 5.0))
    np.testing.assert_allclose(banded_product(even, np.eye(7)), second.T @ second)
    points = np.array([0, 1, 1.5, 4, 9, 10])
    line = 3 - 2 * points[:, None]
    np.testing.assert_allclose(banded_product(curvature_penalty(points), line), 0, atol=1e-12)


@pytest.mark.parametrize("centres", [(0, 29), (11, 17), (0, 12, 18)])
@pytest.mark.parametrize("shape", [(5, 30, 12), (5, 30, 40), (3, 30, 5, 6)])
def test_unimodal_profiles_are_nearer_the_truth_wherever_they_peak(centres, shape):
    truth, values = peaks(1, centres, shape, noise=0.05)
    values[:, 5, 2] = np.nan
    free, held = (
        parafac(values, len(centres), shapes=shapes)
        for shapes in (None, {0: shape_of(30, unimodal=True)})
    )
    assert held.converged
    assert all(map(has_one_peak, held.factors.profiles[0].T))
    found = [worst_match(fit.factors.profiles[:1], truth.profiles[:1]) for fit in (free, held)]
    assert found[1] > max(found[0], 0.99)


def test_a_unimodal_fit_is_no_worse_than_tensorlys():
    _, values = peaks(2, (11, 17))
    theirs = constrained_parafac(
        values, 2, unimodality={1: True}, n_iter_max=30, init="random", random_state=0
    )
    fit = parafac(values, 2, shapes={0: shape_of(30, unimodal=True)})
    assert fit.residual_sum_of_squares <= ((values - cp_to_tensor(theirs)) ** 2).sum()


@pytest.mark.parametrize("smoothed", [(0,), (1,), (0, 1)])
def test_a_penalised_fit_is_the_minimum_of_the_stated_loss(smoothed):
    _, values = peaks(3, (2, 8), shape=(4, 12, 6))
    shapes = {way: shape_of(values.shape[way + 1], weight=2.0) for way in smoothed}

    def loss(flat):
        scores, *profiles = np.split(flat.reshape(-1, 2), [4, 16])
        bends = [np.diff(unit_columns(profiles[way]), 2, axis=0) for way in smoothed]
        residual = values - Factors(scores, profiles).reconstruct()
        return (residual**2).sum() + 2.0 * sum((each**2).sum() for each in bends)

    fit = parafac(values, 2, shapes=shapes, tolerance=1e-10)
    ours = np.concatenate([fit.factors.scores, *fit.factors.profiles]).ravel()
    assert minimize(loss, ours).fun == pytest.approx(loss(ours), rel=1e-7)
    assert fit.residual_sum_of_squares == pytest.approx(
        ((values - fit.factors.reconstruct()) ** 2).sum()
    )
