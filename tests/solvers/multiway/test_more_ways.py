import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.solvers.multiway.complete_equations import CompleteEquations
from app.solvers.multiway.diagnostics import core_consistency
from app.solvers.multiway.misfit import measure_misfit
from app.solvers.multiway.normal_equations import NormalEquations
from app.solvers.multiway.objective import UNCONSTRAINED, Point
from app.solvers.multiway.observations import observe
from app.solvers.multiway.parafac import parafac
from tests.support.arrays import LAYOUTS, array_assay, planted, planted_tucker, worst_match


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


def test_a_poor_filling_of_hidden_lines_does_not_mislead_every_start():
    truth, values = planted(36, (5, 7, 9, 8))
    values[:, np.random.default_rng(0).random((7, 9)) < 0.2] = np.nan
    least = np.nansum((values - truth.reconstruct()) ** 2)
    assert parafac(values, 3).residual_sum_of_squares < least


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
