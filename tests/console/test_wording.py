import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.console import wording


@given(st.floats(-1e60, 1e60, allow_subnormal=False))
def test_a_number_keeps_its_significant_digits(value):
    assert float(wording.number(value)) == pytest.approx(value, rel=5.01e-3, abs=0)
    assert float(wording.given(value)) == pytest.approx(value, rel=5.01e-6, abs=0)


def test_numbers_read_as_a_chemist_writes_them():
    assert [wording.number(x) for x in (12345.6, 0.5, 4.7e-5, None)] == [
        "12346",
        "0.500",
        "0.0000470",
        "–",
    ]
    assert (wording.given(0.1 + 0.2), wording.fixed(-0.01)) == ("0.3", "0.0")


@given(st.text('<>&"` ab試'))
def test_a_quoted_name_in_a_message_stays_as_typed(name):
    shown = str(wording.prose(f"Sample '{name}' lacks `values`."))
    before, code, after = shown.partition("<code>values</code>")
    assert code
    assert "<" not in before
    assert html.unescape(before + after) == f"Sample '{name}' lacks ."
