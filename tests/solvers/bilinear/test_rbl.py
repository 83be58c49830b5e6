"""Residual bilinearisation against planted truth, the published sensitivity, and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.solvers.bilinear.expected import Expected, Readout
from app.solvers.bilinear.landscapes import pure_landscapes
from app.solvers.bilinear.rbl import read_sample
from app.solvers.columns import unit_columns
from app.solvers.multiway.trilinear import patterns
from app.solvers.simulation import gaussian

FIRST = unit_columns(gaussian(np.arange(16.0)[:, None], np.array([5, 9, 7.5]), 2.5))
SECOND = unit_columns(gaussian(np.arange(14.0)[:, None], np.array([4, 8, 6.5]), 2.2))
SPECIES = patterns(FIRST, SECOND).reshape(3, 16, 14)
"""Two analytes, and an interferent that lies between them."""
EVERYWHERE = np.ones((16, 14), bool)
ABOVE_SCATTER = np.triu(EVERYWHERE, -6)


def calibration(seen=EVERYWHERE):
    basis = SPECIES[:2] * seen
    coefficients = np.linalg.pinv(basis.reshape(2, -1)).T.reshape(basis.shape)
    readouts = [Readout(b, 0.0, pure, 0.0) for b, pure in zip(coefficients, basis, strict=True)]
    return Expected(np.where(seen, 0.0, np.nan), basis, 0.0, 0.0), readouts


@settings(max_examples=15)
@given(st.tuples(*[st.floats(0.2, 3)] * 3), st.booleans())
def test_noise_free_amounts_are_found_where_one_start_goes_astray(amounts, masked):
    seen = ABOVE_SCATTER if masked else EVERYWHERE
    readings = read_sample(np.tensordot(amounts, SPECIES, 1), *calibration(seen))
    np.testing.assert_allclose(readings.value[0], amounts[:2], atol=1e-3)


def test_the_sensitivity_is_that_of_olivieri_and_faber():
    projected = [
        way[:, :2].T @ (np.eye(len(way)) - np.outer(way[:, 2], way[:, 2])) @ way[:, :2]
        for way in (FIRST, SECOND)
    ]
    formula = np.linalg.inv(projected[0] * projected[1]).diagonal() ** -0.5
    readings = read_sample(SPECIES.sum(axis=0), *calibration(), interferents=1)
    np.testing.assert_allclose(readings.sensitivity[0], formula, rtol=1e-4)


@pytest.mark.parametrize("saturated", [False, True])
def test_noise_over_sensitivity_is_the_spread_of_repeats_with_masked_cells(saturated):
    rng, noise, eem = np.random.default_rng(0), 2e-4, SPECIES.sum(axis=0)
    eem = np.where(saturated & (eem > 0.85 * eem.max()), np.nan, eem)
    model = calibration(ABOVE_SCATTER)
    repeats = [
        read_sample(eem + rng.normal(scale=noise, size=eem.shape), *model, interferents=1)
        for _ in range(120)
    ]
    spread = np.std([each.value[0] for each in repeats], axis=0)
    np.testing.assert_allclose(noise / repeats[0].sensitivity[0], spread, rtol=0.2)
    stated = np.sqrt(np.mean([each.noise_variance[0] for each in repeats], axis=0))
    np.testing.assert_allclose(stated, spread, rtol=0.2)


def test_what_lies_under_the_mask_changes_nothing():
    eem = SPECIES.sum(axis=0) + np.random.default_rng(1).normal(scale=1e-3, size=(16, 14))
    plain, spoilt = (
        read_sample(np.where(ABOVE_SCATTER, eem, hidden), *calibration(ABOVE_SCATTER))
        for hidden in (0, 1e6)
    )
    np.testing.assert_array_equal(plain.value, spoilt.value)


def test_a_regression_on_noisy_standards_is_cured_of_its_shrinkage():
    amounts, pure = np.linspace(-1, 1, 6), SPECIES[0]
    noise = np.random.default_rng(3).normal(scale=0.05, size=(6, 16, 14))
    standards = amounts[:, None, None] * pure + noise
    exact_fit = (np.linalg.pinv(standards.reshape(6, -1)) @ amounts).reshape(pure.shape)
    expected = Expected(np.zeros_like(pure), pure[None], 0.0, 0.0)
    cured = Readout(exact_fit, 0.0, pure, 0.0).without_shrinkage(expected, standards)
    assert np.vdot(exact_fit, pure) < 0.88
    assert np.vdot(cured.coefficients, pure) == pytest.approx(1, abs=0.06)


def test_pure_landscapes_skip_missing_cells_and_give_up_where_too_few_remain():
    amounts = np.random.default_rng(2).random((5, 3))
    values = np.tensordot(amounts, SPECIES, 1)
    values[0, 5, 5] = values[:3, 7, 7] = np.nan
    expected = SPECIES.copy()
    expected[:, 7, 7] = np.nan
    np.testing.assert_allclose(pure_landscapes(values, amounts), expected, atol=1e-9)
