import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorly import cp_to_tensor
from tensorly.decomposition import non_negative_parafac_hals
from tensorly.decomposition import parafac as tensorly_parafac

from app.solvers.columns import unit_columns
from app.solvers.multiway.diagnostics import core_consistency, degeneracy, leverages
from app.solvers.multiway.observations import observe
from app.solvers.multiway.parafac import parafac
from app.solvers.multiway.trilinear import Factors
from app.solvers.simulation import swanrf_paper
from tests.support import public_data
from tests.support.arrays import planted
from tests.support.assays import humic_like, worst_congruence


def worst(fit, first, second):
    return worst_congruence(*fit.factors.profiles, first, second)


def test_the_simulation_has_the_papers_condition_numbers():
    simulated = swanrf_paper(0)
    assert np.linalg.cond(unit_columns(simulated.excitation)) == pytest.approx(14.1673, abs=5e-5)
    assert np.linalg.cond(unit_columns(simulated.emission)) == pytest.approx(12.1981, abs=5e-5)


@pytest.mark.parametrize(("collinear", "failures"), [(False, 0), (True, 1)])
def test_one_start_resolves_the_papers_simulation(collinear, failures):
    draws = [swanrf_paper(seed, collinear) for seed in range(60)]
    found = [worst(parafac(d.values, 4, starts=1), d.excitation, d.emission) for d in draws]
    assert sum(each < 0.98 for each in found) <= failures


@given(seed=st.integers(0, 1000), power=st.integers(-12, 12), transposed=st.booleans())
def test_exact_data_are_recovered_in_any_unit_and_left_alone(seed, power, transposed):
    truth, values = planted(seed, (8, 15, 12) if transposed else (8, 12, 15), noise=0)
    values *= 10.0**power
    values.flags.writeable = False
    fit = parafac(values, 3)
    assert fit.converged
    np.testing.assert_allclose(fit.factors.reconstruct(), values, atol=1e-5 * values.max())
    assert worst(fit, *truth.profiles) > 0.99999


@pytest.mark.parametrize("shape", [(8, 12, 15), (5, 7, 9, 8)])
@pytest.mark.parametrize("holes", [0, 0.05, 0.4])
def test_masked_fit_reaches_tensorlys_minimum(shape, holes):
    _, values = planted(3, shape)
    rng = np.random.default_rng(0)
    # On four ways, whole lines are hidden.
    hidden_shape = (*shape[1:3], *[1] * (len(shape) - 3))
    observed = (rng.random(shape) >= holes) & (rng.random(hidden_shape) > 0.15)
    theirs = tensorly_parafac(
        values * observed, 3, mask=observed, init="random", n_iter_max=600, tol=None, random_state=0
    )
    fit = parafac(np.where(observed, values, np.nan), 3, tolerance=1e-9)
    for model in (cp_to_tensor(theirs), fit.factors.reconstruct()):
        squares = ((values - model)[observed] ** 2).sum()
        assert fit.residual_sum_of_squares == pytest.approx(squares, rel=1e-4)


@pytest.mark.parametrize("shape", [(8, 12, 15), (5, 7, 9, 8)])
def test_nonnegative_fit_reaches_tensorlys_minimum_with_constraints_active(shape):
    _, values = planted(5, shape, noise=0.05)
    theirs = non_negative_parafac_hals(values, 3, n_iter_max=300, tol=1e-13, random_state=0)
    fit = parafac(values, 3, nonnegative=True)
    ways = np.concatenate([fit.factors.scores, *fit.factors.profiles])
    assert ways.min() == 0
    assert fit.residual_sum_of_squares == pytest.approx(
        ((values - cp_to_tensor(theirs)) ** 2).sum(), rel=1e-5
    )


@pytest.mark.parametrize("nonnegative", [False, True])
def test_six_components_are_resolved_under_scatter_bands(nonnegative):
    values, excitation, emission = humic_like(0, 40)
    assert worst(parafac(values, 6, nonnegative=nonnegative), excitation, emission) > 0.995


def test_a_wavelength_that_is_never_observed_gets_a_zero_loading():
    _, values = planted(1)
    values[:, :, 4] = np.nan
    fit = parafac(values, 3)
    assert fit.converged
    np.testing.assert_allclose(fit.factors.profiles[1][4], 0, atol=1e-9)


def test_running_out_of_iterations_is_reported():
    assert not parafac(humic_like(0, 20)[0], 6, max_iterations=1).converged


def test_core_consistency_equals_the_definition_and_falls_with_a_spare_component():
    _, values = planted(2, noise=0.05)
    factors = parafac(values, 3).factors
    spread = np.cbrt(np.linalg.norm(factors.scores, axis=0))
    ways = [unit_columns(each) * spread for each in (factors.scores, *factors.profiles)]
    core = np.einsum("kij,pk,qi,rj->pqr", values, *map(np.linalg.pinv, ways))
    core[np.diag_indices(3, 3)] -= 1
    data = observe(values)
    assert core_consistency(data, factors) == pytest.approx(100 * (1 - (core**2).sum() / 3))
    assert core_consistency(data, parafac(values, 5).factors) < 50


def test_dorrit_gives_its_reference_figures():
    values, _, excitation, emission = public_data.dorrit()
    values[:, emission < excitation[:, None] + 15] = np.nan
    fit, data = parafac(values, 4), observe(values)
    assert 100 * (1 - fit.residual_sum_of_squares / data.total) == pytest.approx(99.915, abs=5e-4)
    assert core_consistency(data, fit.factors) > 98


def test_cancelling_components_are_degenerate():
    truth, _ = planted(0, components=2)
    twins = Factors(truth.scores[:, [0, 0]] * [1, -1], [way[:, [0, 0]] for way in truth.profiles])
    assert degeneracy(twins) == pytest.approx(-1)
    assert degeneracy(truth) > 0


def test_a_sample_with_a_component_of_its_own_has_full_leverage():
    scores = np.column_stack([np.arange(1.0, 6), np.eye(5)[2]])
    assert leverages(scores)[2] == pytest.approx(1)
    assert leverages(scores).sum() == pytest.approx(2)
