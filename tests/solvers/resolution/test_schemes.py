import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import expm

from app.errors import InvalidInput
from app.solvers.resolution.schemes import parse_scheme

TIMES = np.array([0, 1e-4, 0.3, 2, 40, 900])
START = np.tile([2.0, 0, 0], (len(TIMES), 1))


@pytest.mark.parametrize(
    ("text", "species", "steps"),
    [
        ("A->B->C", "A B C", [(0, 1), (1, 2)]),
        ("A -> B; A → C", "A B C", [(0, 1), (0, 2)]),
        ("A<=>B->C,A->C", "A B C", [(0, 1), (1, 0), (1, 2), (0, 2)]),
        ("cis-ester <-> 1,2-diol", "cis-ester 1,2-diol", [(0, 1), (1, 0)]),
    ],
)
def test_a_scheme_is_read_in_its_own_order(text, species, steps):
    scheme = parse_scheme(text)
    assert (scheme.species, scheme.steps) == (species.split(), steps)


@pytest.mark.parametrize(
    "text", ["A", "A->", "A+B->C", "2A->B", "A->A", "A<->B, B->A", "B<-A", "->".join("ABCDEFGHIJ")]
)
def test_what_is_not_first_order_is_refused(text):
    with pytest.raises(InvalidInput, match="scheme"):
        parse_scheme(text)


def test_the_closed_forms_hold_for_unequal_and_equal_constants():
    scheme = parse_scheme("A->B->C")
    unequal = scheme.concentrations(np.array([0.8, 0.08]), TIMES, START)[:, 1]
    expected = 2 * 0.8 / (0.08 - 0.8) * (np.exp(-0.8 * TIMES) - np.exp(-0.08 * TIMES))
    np.testing.assert_allclose(unequal, expected, rtol=1e-9)
    equal = scheme.concentrations(np.array([0.8, 0.8]), TIMES, START)[:, 1]
    np.testing.assert_allclose(equal, 2 * 0.8 * TIMES * np.exp(-0.8 * TIMES), atol=1e-12)


@given(powers=st.lists(st.floats(-3, 2), min_size=4, max_size=4))
def test_a_cycle_follows_the_matrix_exponential_and_keeps_its_mass(powers):
    scheme, rates = parse_scheme("A<->B->C->A"), 10 ** np.array(powers)
    found = scheme.concentrations(rates, TIMES, START)
    expected = [START[0] @ expm(scheme.matrix(rates) * time) for time in TIMES]
    np.testing.assert_allclose(found, expected, atol=1e-8)
    np.testing.assert_allclose(found.sum(axis=1), 2, rtol=1e-8)
