import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import nnls

from app.solvers.least_squares import nonnegative_rows, solve_rows


@given(seed=st.integers(0, 10_000), size=st.integers(1, 7), power=st.integers(-12, 12))
def test_nonnegative_rows_equal_scipy_in_any_unit(seed, size, power):
    rng = np.random.default_rng(seed)
    design = rng.random((15, size)) + rng.random((15, 1))
    targets = rng.normal(0.3, 1, (20, 15)) * 10.0**power
    found = nonnegative_rows(design.T @ design, targets @ design, guess=rng.normal(size=(20, size)))
    expected = [nnls(design, target * 10.0**-power)[0] for target in targets]
    np.testing.assert_allclose(found * 10.0**-power, expected, atol=1e-8)


def test_targets_that_are_columns_of_the_design_do_not_cycle():
    design = np.random.default_rng(0).random((30, 5))
    gram = design.T @ design
    np.testing.assert_allclose(nonnegative_rows(gram, gram), np.eye(5), atol=1e-9)


def test_held_variables_are_zero_and_the_rest_refitted():
    rng = np.random.default_rng(1)
    design, target = rng.normal(size=(10, 3)), rng.normal(size=10)
    found = solve_rows(design.T @ design, (target @ design)[None], np.array([[True, False, True]]))
    assert found[0, 1] == 0
    np.testing.assert_allclose(found[0, ::2], np.linalg.lstsq(design[:, ::2], target)[0])
