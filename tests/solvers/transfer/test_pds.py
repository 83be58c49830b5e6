import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression

from app.solvers.transfer.pds import fit_standardisations


@pytest.fixture
def pair():
    return np.random.default_rng(0).normal(size=(2, 25, 12))


@pytest.mark.parametrize("channel", [0, 5, 11])
def test_each_channel_is_a_pls_regression_on_its_window(pair, channel):
    new, original = pair
    window = new[:, max(channel - 2, 0) : channel + 3]
    difference = (original - new)[:, channel]
    for count, fit in enumerate(fit_standardisations(new, original, window=5, components=3), 1):
        expected = PLSRegression(count, scale=False).fit(window, difference).predict(window)
        assert (fit.apply(new) - new)[:, channel] == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_planted_blur_is_found_exactly_at_full_rank(pair, unit):
    def blurred(spectra):
        return np.array([np.convolve(each, [0.2, 0.7, 0.1], "same") + 3 * unit for each in spectra])

    new, unseen = unit * pair
    fit = fit_standardisations(new, blurred(new), window=3, components=5)[-1]
    assert fit.apply(unseen) / unit == pytest.approx(blurred(unseen) / unit)


def test_a_dead_channel_spoils_only_itself_and_a_new_gap_its_windows(pair):
    new, original = pair
    new[:, 2] = np.nan
    (fit,) = fit_standardisations(new, original, window=3, components=1)
    new[0, 8] = np.nan
    gaps = np.isnan(fit.apply(new))
    assert (gaps[0].nonzero()[0].tolist(), gaps[1].nonzero()[0].tolist()) == ([2, 7, 8, 9], [2])
