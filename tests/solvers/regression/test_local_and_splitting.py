import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression

from app.solvers.regression import local
from app.solvers.regression.error_profile import fit_error_profile
from app.solvers.regression.kennard_stone import kennard_stone
from app.solvers.statistics.model_choice import is_hopeless, simplest_of_the_best

RNG = np.random.default_rng(0)
SPECTRA = RNG.normal(size=(120, 12))
CURVED = SPECTRA[:, 0] + SPECTRA[:, 1] ** 2


def test_with_even_weights_a_local_model_is_pls_on_the_neighbours(monkeypatch):
    monkeypatch.setattr(local, "_SOFTNESS", 1e12)
    library = local.build_library(SPECTRA[:100], CURVED[:100])
    found = local.LocalModel(library, neighbours=30, components=3).predict(SPECTRA[100:])
    places = (SPECTRA - library.centre) @ library.basis @ library.metric
    for query, place, value in zip(SPECTRA[100:], places[100:], found, strict=True):
        near = cdist([place], places[:100])[0].argsort()[:30]
        expected = PLSRegression(3, scale=False).fit(SPECTRA[near], CURVED[near]).predict([query])
        np.testing.assert_allclose(value, expected[0])


def test_a_local_estimate_does_not_depend_on_its_batch():
    model = local.LocalModel(local.build_library(SPECTRA[:60], CURVED[:60]), 25, 4)
    batch = SPECTRA[60:].copy()
    batch[0], batch[1] = np.nan, 1e30
    np.testing.assert_allclose(
        model.predict(batch)[2:], [model.predict(x[None])[0] for x in batch[2:]]
    )


def test_kennard_stone_follows_its_definition_on_wide_and_tall_data():
    for points in (SPECTRA[:40], SPECTRA[:40].T):
        distances = cdist(points, points)
        expected = list(np.unravel_index(distances.argmax(), distances.shape))
        while len(expected) < 9:
            expected.append(distances[expected].min(axis=0).argmax())
        found = kennard_stone(points, 9).tolist()
        assert (set(found[:2]), found[2:]) == (set(expected[:2]), expected[2:])


def test_the_error_profile_is_flat_unless_the_errors_clearly_grow():
    estimates, errors = np.linspace(1, 10, 300), RNG.normal(size=300)
    ends = np.array([1.5, 9.5])
    np.testing.assert_allclose(fit_error_profile(estimates, errors).factor(ends), 1)
    low, high = fit_error_profile(estimates, errors * estimates).factor(ends)
    assert 3 < high / low < 9


def test_the_simpler_model_wins_within_noise_and_a_poor_one_is_dropped():
    errors = RNG.normal(size=(3, 60))
    errors[1] = 0.99 * errors[0] + 0.1 * errors[1]
    assert simplest_of_the_best(errors[:2]) == 0
    errors[2] *= 0.3
    assert simplest_of_the_best(errors) == 2
    assert is_hopeless(errors).tolist() == [True, True, False]
