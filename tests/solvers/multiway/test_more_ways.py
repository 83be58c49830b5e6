import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorly import cp_to_tensor
from tensorly.decomposition import non_negative_parafac_hals
from tensorly.decomposition import parafac as tensorly_parafac

from app.solvers.multiway.complete_equations import CompleteEquations
from app.solvers.multiway.diagnostics import core_consistency
from app.solvers.multiway.misfit import measure_misfit
from app.solvers.multiway.normal_equations import NormalEquations
from app.solvers.multiway.objective import UNCONSTRAINED, Point, observe
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.trilinear import Factors
from tests.support.arrays import LAYOUTS, array_assay, planted_tucker, worst_match


def planted(seed, shape, components=3, noise=0.01):
    rng = np.random.default_rng(seed)
    scores, *profiles = (rng.random((size, components)) ** 2 for size in shape)
    truth = Factors(scores, profiles)
    return truth, truth.reconstruct() + noise * rng.normal(size=shape)


@given(
    st.integers(1, 4),
    st.lists(st.integers(2, 5), min_size=1, max_size=3).flatmap(
        lambda short: st.permutations([*short, 6, 7])
    ),
    st.integers(0, 1000),
)
def test_exact_arrays_are_recovered_whatever_their_ways(samples, ways, seed):
    truth, values = planted(seed, (samples, *ways), noise=0)
    fit = parafac(values, 3, starts=1)
    assert fit.converged
    assert worst_match(fit.factors.profiles, truth.profiles) > 0.9999
    np.testing.assert_allclose(fit.factors.reconstruct(), values, atol=1e-5 * values.max())


@pytest.mark.parametrize(("hidden", "holes"), [(0, 0), (0.2, 0), (0.1, 0.2)])
def test_four_ways_reach_tensorlys_minimum(hidden, holes):
    _, values = planted(3, (5, 7, 9, 8))
    rng = np.random.default_rng(0)
    observed = (rng.random(values.shape) >= holes) & (rng.random((7, 9, 1)) >= hidden)
    theirs = tensorly_parafac(
        values * observed, 3, mask=observed, init="random", n_iter_max=300, tol=None, random_state=0
    )
    fit = parafac(np.where(observed, values, np.nan), 3, tolerance=1e-9)
    for model in (cp_to_tensor(theirs), fit.factors.reconstruct()):
        squares = ((values - model)[observed] ** 2).sum()
        assert fit.residual_sum_of_squares == pytest.approx(squares, rel=1e-4)


def test_nonnegative_four_ways_reach_tensorlys_minimum():
    _, values = planted(5, (5, 7, 9, 8), noise=0.05)
    theirs = non_negative_parafac_hals(values, 3, n_iter_max=150, tol=1e-13, random_state=0)
    fit = parafac(values, 3, nonnegative=True)
    assert np.concatenate([fit.factors.scores, *fit.factors.profiles]).min() == 0
    assert fit.residual_sum_of_squares == pytest.approx(
        ((values - cp_to_tensor(theirs)) ** 2).sum(), rel=1e-5
    )


@pytest.mark.parametrize("shape", [(4, 6, 5), (4, 6, 9, 5), (3, 4, 3, 6, 5)])
def test_both_forms_of_the_equations_promise_the_same(shape):
    truth, values = planted(0, shape, noise=0.05)
    point = Point(observe(values), UNCONSTRAINED, truth.profiles)
    (_, one), (_, other) = (
        each.step(1e-9)
        for each in (CompleteEquations(point), NormalEquations(point, UNCONSTRAINED))
    )
    assert one == pytest.approx(other, rel=1e-5)


@pytest.mark.parametrize("shape", [(1, 8, 9, 10), (6, 2, 12, 10)])
def test_core_consistency_needs_no_long_third_way(shape):
    multilinear = planted(2, shape, noise=0.002)[1]
    interacting = planted_tucker(2, shape, np.minimum(shape, 3))
    right, wrong = (
        core_consistency(observe(v), parafac(v, 3).factors) for v in (multilinear, interacting)
    )
    assert right > 95
    assert wrong < 50


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_missing_component_is_structure_and_noise_is_not(layout):
    assay = array_assay(1, LAYOUTS[layout], analytes=3, interferents=0)
    assay.shot_noise = 0
    values = assay.measure(assay.unknowns(8))
    short, whole = (measure_misfit(observe(values), parafac(values, n).factors) for n in (2, 3))
    assert short.pooled().structured[0]
    assert not whole.pooled().structured[0]
