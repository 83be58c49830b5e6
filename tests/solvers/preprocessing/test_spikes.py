import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.solvers.preprocessing.spikes import without_spikes
from tests.support.arrays import LAYOUTS, array_assay
from tests.support.assays import random_assay


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.integers(0, 99), st.integers(0, 20), st.integers(0, 50), st.sampled_from([-3, 3, 1e4]))
def test_a_spike_is_lost_with_a_few_cells_of_its_own_scan(seed, scan, cell, height):
    assay = random_assay(seed, scatter=False, shot_noise=False)
    values = assay.measure(assay.unknowns(2))
    values[1, scan, cell] += height
    lost = np.isnan(without_spikes(values))
    assert lost[1, scan, cell]
    assert lost.sum() == lost[1, scan].sum() <= 9
    assert not np.isnan(values).any()


@pytest.mark.parametrize("layout", ["HPLC-DAD", "GC-MS", "EEMs over time"])
def test_narrow_peaks_are_kept(layout):
    assay = array_assay(0, LAYOUTS[layout])
    values = assay.measure(assay.unknowns(4))
    assert without_spikes(values) is values


def test_sparse_counts_empty_samples_and_lone_cells_are_kept():
    assay = random_assay(0, scatter=False)
    values = assay.rng.poisson(200 * assay.clean(assay.unknowns(3))).astype(float)
    values[0], values[1] = np.nan, 0
    values[1, 5, 20] = 1
    assert without_spikes(values) is values
