import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.solvers.preprocessing.resampling import resample


@given(seed=st.integers(0, 1000), axis=st.integers(0, 1))
def test_cubics_are_exact_on_uneven_grids(seed, axis):
    rng = np.random.default_rng(seed)
    source = np.cumsum(rng.uniform(0.5, 2, 12))
    target, cubics = np.linspace(source[0], source[-1], 7), rng.normal(size=(4, 3))
    values, expected = (np.moveaxis(np.vander(x, 4) @ cubics, 0, axis) for x in (source, target))
    np.testing.assert_allclose(resample(values, source, target, axis=axis), expected, 2e-3, 1e-3)


def test_a_missing_value_spoils_only_its_neighbourhood():
    source = np.arange(20.0)
    values = np.where(source == 10, np.nan, source)
    assert np.isnan(resample(values, source, source[:-1] + 0.5, axis=0)).sum() == 4
    assert np.isnan(resample(values, source, source[5:], axis=0)).sum() == 1
