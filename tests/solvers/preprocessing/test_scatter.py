import numpy as np
import pytest

from app.solvers.preprocessing.scatter import LINES, offsets, scatter_mask
from app.solvers.preprocessing.scatter_search import find_scatter
from app.solvers.simulation import swanrf_paper
from tests.support import public_data
from tests.support.assays import random_assay, ridges


def test_water_raman_at_350_nm_is_at_397_nm():
    assert LINES["raman_1"](np.array(350.0)) == pytest.approx(397.3, abs=0.1)


@pytest.mark.parametrize("width", [2, 3.5, 6])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_mask_follows_the_width_of_the_ridges(width, sign):
    assay = random_assay(0, scatter=False, shot_noise=False)
    ex, em = assay.excitation_nm, assay.emission_nm
    assay.scatter = sign * ridges(ex, em, height=3, width=width, shift=1.5)
    bands = find_scatter(assay.measure(assay.standards(5)), ex, em)
    left = np.abs(assay.scatter[~scatter_mask(bands, ex, em)]).max()
    assert left < 3 * assay.noise
    assert bands["rayleigh_1"][1] < 5 * width + 3


def test_fluorescence_that_lies_on_a_line_is_not_taken_for_scatter():
    grid = np.arange(250, 350, 2.0), np.arange(300, 400, 4.0)
    assert all(find_scatter(swanrf_paper(seed).values, *grid) == {} for seed in range(3))


def test_a_band_overwritten_with_zeros_is_masked():
    assay = random_assay(0, scatter=False)
    ex, em = assay.excitation_nm, assay.emission_nm
    values, zeroed = assay.measure(assay.standards(3)), np.abs(offsets("rayleigh_1", ex, em)) <= 14
    values[:, zeroed] = 0
    assert scatter_mask(find_scatter(values, ex, em), ex, em)[zeroed].all()


def test_all_four_bands_are_found_in_measured_eems():
    data = public_data.load("eem_dorrit")
    bands = find_scatter(data["X"].astype(float), data["excitation"], data["emission"])
    assert set(bands) == set(LINES)
    assert all(-30 < low < 0 < high < 30 for low, high in bands.values())
