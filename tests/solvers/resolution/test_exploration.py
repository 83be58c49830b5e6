import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d

from app.solvers.reaction_simulation import elution, reaction
from app.solvers.resolution import ica
from app.solvers.resolution.efa import evolving_factors
from app.solvers.resolution.principal import principal_components
from app.solvers.resolution.rank import estimate_rank
from tests.support.reactions import matched_congruences
from tests.support.resolution_peers import efa_by_svd, window_by_svd


@pytest.mark.parametrize("shape", [(20, 50), (50, 20)])
def test_principal_components_equal_the_svd(shape):
    values = np.random.default_rng(0).normal(size=shape)
    found, (_, sizes, right) = principal_components(values), np.linalg.svd(values)
    np.testing.assert_allclose(found.singular_values, sizes)
    np.testing.assert_allclose(np.abs(right[:20] @ found.loadings), np.eye(20), atol=1e-8)
    np.testing.assert_allclose(found.scores @ found.loadings.T, values, atol=1e-10)


@given(
    seed=st.integers(0, 10_000),
    rank=st.integers(0, 6),
    shape=st.sampled_from([(15, 200), (60, 60), (200, 20)]),
    power=st.integers(-20, 20),
)
def test_a_planted_rank_is_found_in_any_shape_and_unit(seed, rank, shape, power):
    rng = np.random.default_rng(seed)
    left, right = (np.linalg.qr(rng.normal(size=(side, rank)))[0] for side in shape)
    sizes = np.sqrt(shape).sum() * 10 ** rng.uniform(0.5, 2.5, rank)
    values = left * sizes @ right.T + rng.normal(size=shape)
    assert estimate_rank(principal_components(values * 10.0**power)).species == rank


@pytest.mark.parametrize("kind", ["none", "smooth", "uneven"])
def test_noise_that_is_not_white_adds_no_species(kind):
    clean = reaction(0, noise=0).values
    white = np.random.default_rng(0).normal(scale=0.002, size=clean.shape)
    noise = {
        "none": 0,
        "smooth": gaussian_filter1d(white, 4, axis=1),
        "uneven": white * np.geomspace(3, 0.1, clean.shape[1]),
    }
    assert estimate_rank(principal_components(clean + noise[kind])).species == 3


def test_efa_equals_an_svd_of_every_window():
    values = elution(0, count=40, channels=30).values
    found, (forward, backward) = evolving_factors(values, 5), efa_by_svd(values, 5)
    np.testing.assert_allclose(found.forward, forward, atol=1e-6)
    np.testing.assert_allclose(found.backward, backward, atol=1e-6)


def test_a_long_run_keeps_its_signal_and_most_of_its_noise_floor():
    values = elution(0, count=400, channels=150).values
    found = evolving_factors(values, 5)
    for row in (250, 399):
        exact = window_by_svd(values[: row + 1], 5)
        np.testing.assert_allclose(found.forward[row, :3], exact[:3], rtol=0.005)
        np.testing.assert_allclose(found.forward[row, 3:], exact[3:], rtol=0.15)
    np.testing.assert_allclose(found.backward[100, :3], window_by_svd(values[100:], 3), rtol=0.005)


@pytest.mark.parametrize("solve", [ica.jade, ica.fastica])
def test_independent_sources_come_back_upright(solve):
    rng = np.random.default_rng(1)
    sources = np.column_stack(
        [rng.exponential(size=4000), rng.uniform(size=4000), rng.gamma(0.3, size=4000)]
    )
    values = rng.random((10, 3)) @ sources.T
    found = solve(principal_components(values), 3)
    assert found.converged
    assert matched_congruences(sources, found.spectra).min() > 0.995
    np.testing.assert_allclose(found.residuals(values), 0, atol=1e-9)
