import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, nnls

from app.solvers.reaction_simulation import elution
from app.solvers.resolution.als import mcr_als
from app.solvers.resolution.constraints import Constraints
from app.solvers.resolution.nonnegative import shared_nonnegative
from app.solvers.resolution.starts import purest
from tests.support.resolution_peers import pymcr


@given(seed=st.integers(0, 10_000), size=st.integers(1, 9), power=st.integers(-12, 12))
def test_the_tabulated_solver_equals_scipy_with_held_zeros(seed, size, power):
    rng = np.random.default_rng(seed)
    design = rng.random((15, size)) + rng.random((15, 1))
    targets, free = rng.normal(0.3, 1, (20, 15)), rng.random((20, size)) < 0.8
    right, guess = targets @ design * 10.0**power, rng.normal(size=free.shape)
    found = shared_nonnegative(design.T @ design, right, guess, free)
    expected = [nnls(design * kept, each)[0] for each, kept in zip(targets, free, strict=True)]
    np.testing.assert_allclose(found * 10.0**-power, expected, atol=1e-7)


@pytest.mark.parametrize(("count", "channels", "within"), [(40, 60, 1e-9), (450, 450, 1e-4)])
def test_the_classic_steps_give_what_pymcr_gives(count, channels, within):
    values = elution(0, count=count, channels=channels).values
    start = values[[count * 3 // 10, count // 2, count * 7 // 10]].T
    found = mcr_als(values, start, Constraints(), max_iterations=8, momentum=False)
    concentrations, spectra = pymcr(values, start, 8)
    np.testing.assert_allclose(found.concentrations, concentrations, atol=within)
    np.testing.assert_allclose(found.spectra, spectra, atol=within)


def test_momentum_reaches_a_better_fit_in_as_many_steps():
    values = elution(3, 4).values
    start = values[[30, 45, 55, 70]].T
    plain, quick = (
        mcr_als(values, start, Constraints(), max_iterations=25, momentum=on).residuals(values)
        for on in (False, True)
    )
    assert np.linalg.norm(quick) < np.linalg.norm(plain)


def test_closure_is_least_squares_on_the_simplex_and_no_mere_rescaling():
    rng = np.random.default_rng(0)
    spectra, values = rng.random((12, 3)), rng.random((6, 12))
    closed = Constraints(totals=np.full(6, 2.0))
    found = closed.concentrations(spectra.T @ spectra, values @ spectra, np.ones((6, 3)))
    for row, target in zip(found, values, strict=True):
        best = minimize(
            lambda x, target=target: np.sum((spectra @ x - target) ** 2),
            np.full(3, 2 / 3),
            bounds=[(0, None)] * 3,
            constraints={"type": "eq", "fun": lambda x: x.sum() - 2},
            tol=1e-12,
        )
        np.testing.assert_allclose(row, best.x, atol=1e-3)


@given(seed=st.integers(0, 10_000), closed=st.booleans())
def test_every_constraint_holds_at_once_even_on_noise(seed, closed):
    rng = np.random.default_rng(seed)
    values, known = rng.random((12, 9)), rng.random(9)
    present = np.ones((12, 3), bool)
    present[:3, 1] = False
    runs = (slice(0, 7), slice(7, 12))
    totals = np.full(12, 3.0) if closed else None
    constraints = Constraints(True, True, totals, present, (0, 1), runs, {2: known})
    start = np.column_stack([values[0], values[5], known])
    found = mcr_als(values, start, constraints, max_iterations=5)
    amounts = found.concentrations
    assert min(amounts.min(), found.spectra.min()) >= 0
    assert not amounts[~present].any()
    np.testing.assert_allclose(found.spectra[:, 2] / found.spectra[0, 2], known / known[0])
    if closed:
        np.testing.assert_allclose(amounts.sum(axis=1), 3)
    for profile in (amounts[run, species] for run in runs for species in (0, 1)):
        steps, peak = np.diff(profile), profile.argmax()
        assert steps[:peak].min(initial=0) > -1e-3
        assert steps[peak:].max(initial=0) < 1e-3


def test_peaks_at_both_ends_and_empty_channels_are_kept():
    amounts = np.column_stack([np.linspace(1, 0, 20), np.linspace(0, 1, 20)])
    values = amounts @ np.array([[1.0, 0, 0.5, 0, 0], [0, 0, 0.5, 1, 0]])
    found = mcr_als(values, values[sorted(purest(amounts))].T, Constraints(unimodal=(0, 1)))
    np.testing.assert_allclose(found.concentrations, amounts, atol=1e-6)
    assert not found.spectra[[1, 4]].any()
