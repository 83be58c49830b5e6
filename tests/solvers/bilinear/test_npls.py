"""N-PLS against TensorLy, and with masked cells."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tensorly.regression import CP_PLSR

from app.solvers.bilinear.rank_one import nearest_rank_one
from app.solvers.regression.cross_validation import cross_validate
from app.solvers.regression.latent_model import fit_model

SHAPE = (7, 9)
COMPLETE = partial(nearest_rank_one, channels=np.arange(63), shape=SHAPE)


def mixtures(seed, samples=20):
    rng = np.random.default_rng(seed)
    amounts, first, second = (rng.random((size, 4)) for size in (samples, *SHAPE))
    values = np.einsum("kn,in,jn->kij", amounts, first, second)
    return (values + rng.normal(scale=0.01, size=values.shape)).reshape(samples, -1), amounts[:, 0]


def npls(spectra, response, unknowns, components, constraint=COMPLETE):
    model = fit_model(spectra, response, components=components, constraint=constraint)
    return model.estimate(model.project(unknowns)[0])


@pytest.mark.parametrize("components", [1, 2, 4, 6])
def test_predictions_equal_those_of_tensorly(components):
    spectra, response = mixtures(0, 26)
    peer = CP_PLSR(components, tol=1e-14, n_iter_max=2000)
    peer.fit(spectra[:20].reshape(-1, *SHAPE), response[:20])
    np.testing.assert_allclose(
        npls(spectra[:20], response[:20], spectra[20:], components),
        peer.predict(spectra[20:].reshape(-1, *SHAPE)).ravel(),
        atol=1e-6,
    )


def test_cross_validation_equals_refitting_each_fold():
    (spectra, response), folds = mixtures(1), np.arange(20) % 4
    channels = np.flatnonzero(np.triu(np.ones(SHAPE), -3))
    spectra = spectra[:, channels]
    masked = partial(nearest_rank_one, channels=channels, shape=SHAPE)
    found = cross_validate(spectra, response, folds, components=4, constraint=masked)
    for out in folds == np.arange(4)[:, None]:
        refitted = npls(spectra[~out], response[~out], spectra[out], 4, masked)
        np.testing.assert_allclose(found.predictions[out, 3], refitted, atol=1e-4)


@given(st.integers(0, 1000), st.sampled_from([1e-12, 1.0, 1e12]), st.booleans())
def test_a_rank_one_weight_survives_masking_as_it_would_not_with_zeros(seed, scale, tall):
    rng, shape = np.random.default_rng(seed), SHAPE[::-1] if tall else SHAPE
    weight = scale * np.outer(*(rng.uniform(0.3, 1, size) for size in shape))
    channels = np.flatnonzero(np.triu(np.ones(shape), -3))
    seen = weight.ravel()[None, channels]
    np.testing.assert_allclose(nearest_rank_one(seen, channels=channels, shape=shape), seen, 1e-3)


def test_a_weight_of_zeros_stays_zero():
    assert not nearest_rank_one(np.zeros((2, 60)), channels=np.arange(60), shape=SHAPE).any()
