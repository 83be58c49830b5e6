import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from app.solvers.regression.folds import count_of, deal_folds, independent_units, join_ties


def test_a_duplicate_spectrum_links_two_groups():
    spectra = np.array([[1.0, 2], [0.0, np.nan], [-0.0, -np.nan], [5, 6], [7, 8], [9, 9]])
    units = independent_units(spectra, ["a", "a", "b", "b", None, None])
    assert len(set(units[:4])) == 1
    assert count_of(units) == 3


def test_repeated_references_join_unless_they_are_a_level_of_the_design():
    references = np.array([0, 0, 0, 0, 1, 1, 2, 3, 4, 5.0])
    units = join_ties(np.arange(10), references)
    assert units[4] == units[5]
    assert count_of(units) == 9


def test_every_fold_spans_the_range():
    values = np.random.default_rng(0).permutation(12)
    assert np.array_equal(deal_folds(np.arange(12), 3, order_by=values), values % 3)


@given(st.lists(st.integers(0, 15), min_size=1, max_size=60), st.integers(2, 20))
def test_units_stay_whole_and_folds_are_even(labels, count):
    units = np.unique(labels, return_inverse=True)[1]
    folds = deal_folds(units, count)
    sizes = np.bincount(folds)
    assert len(set(zip(units, folds, strict=True))) == count_of(units)
    assert len(sizes) == min(count, count_of(units))
    assert sizes.min() > 0
    assert np.ptp(sizes) <= np.bincount(units).max()
