"""SWANRF, ATLD and DTLD against the paper's equations written out in full."""

import numpy as np
import pytest
from numpy.linalg import pinv
from scipy.linalg import khatri_rao

from app.solvers.multiway.alternating import atld, atld_update, swanrf, swanrf_update
from app.solvers.multiway.dtld import dtld
from app.solvers.multiway.parafac import parafac
from app.solvers.simulation import swanrf_paper
from tests.support.assays import random_assay, worst_congruence


@pytest.mark.parametrize("truncated", [False, True])
def test_swanrf_update_is_equation_26(truncated):
    rng = np.random.default_rng(0)
    left, right, data = rng.random((6, 3)), rng.random((7, 3)), rng.random((5, 42))
    if truncated:
        left[:, 2], right[:, 2] = 3 * left[:, 1] + 1e-4 * rng.random(6), right[:, 1]
    r = khatri_rao(left, right).T
    plus, squared_weights = pinv(r, rtol=1e-3), np.diag(1 / np.diag(r @ r.T))
    tail = plus @ squared_weights @ plus.T @ r.T
    expected = data @ tail @ pinv(r @ tail, rtol=1e-9)
    np.testing.assert_allclose(swanrf_update(data, left, right, 1e-3), expected, atol=1e-7)
    # Only truncation sets it apart from least squares.
    assert np.allclose(expected, np.linalg.lstsq(r.T, data.T)[0].T) != truncated


def test_atld_update_is_equation_10():
    rng = np.random.default_rng(0)
    left, right, data = rng.random((6, 3)), rng.random((7, 3)), rng.random((5, 6, 7))
    expected = [np.diag(pinv(left) @ each @ pinv(right.T)) for each in data]
    np.testing.assert_allclose(atld_update(data.reshape(5, -1), left, right, 1e-7), expected)


def test_swanrf_ends_at_the_least_squares_fit():
    values = swanrf_paper(0).values
    fit = swanrf(values, 4, starts=1)
    assert fit.converged
    assert fit.residual_sum_of_squares == pytest.approx(
        parafac(values, 4).residual_sum_of_squares, rel=1e-3
    )


@pytest.mark.parametrize("solver", [swanrf, atld, dtld])
@pytest.mark.parametrize("masked", [False, True])
def test_planted_profiles_are_resolved(solver, masked):
    assay = random_assay(2, analytes=3, interferents=0, scatter=False, shot_noise=False)
    values = assay.measure(assay.unknowns(8))
    if masked:
        values[:, np.abs(assay.emission_nm - assay.excitation_nm[:, None] - 30) < 10] = np.nan
    factors = solver(values, 3).factors
    assert worst_congruence(*factors.profiles, assay.excitation, assay.emission) > 0.99


def test_dtld_on_one_standard_and_one_sample_is_gram():
    assay = random_assay(4, analytes=1, interferents=1)
    factors = dtld(assay.clean(np.array([[2.0, 0], [0.5, 3]])), 2).factors
    analyte = np.abs(factors.scores[0]).argmax()
    assert factors.scores[1, analyte] / factors.scores[0, analyte] == pytest.approx(0.25)
