from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import savgol_filter
from sklearn.preprocessing import scale

from app.analysis.preprocessing.chain import fit_chain, learns
from app.analysis.preprocessing.operations import Setting
from app.errors import InvalidInput
from app.schemas import spectrum_steps as steps
from app.solvers.simulation import nir_mixtures

DRAWN = nir_mixtures(0, 12, channels=80)
AXIS, SPECTRA = DRAWN.wavelength_nm, DRAWN.values
SPECTRA.flags.writeable = False
EVERY_STEP = [
    each(ranges=[(1200, 1500), (2000, 2300)]) if each is steps.Ranges else each()
    for each in get_args(steps.SpectrumStep)
]


def fitted(step, spectra=SPECTRA, axis=AXIS, signal=None):
    return fit_chain([step], Setting(axis, signal), spectra)


@pytest.mark.parametrize("step", EVERY_STEP, ids=lambda step: step.name)
def test_every_step_treats_a_spectrum_alike_in_training_in_a_batch_and_alone(step):
    prepared = fitted(step)
    np.testing.assert_allclose(prepared.chain.apply(SPECTRA), prepared.spectra[: len(SPECTRA)])
    np.testing.assert_allclose(
        prepared.chain.apply(SPECTRA[3:4])[0], prepared.spectra[3], atol=1e-12
    )
    assert prepared.spectra.shape == (len(prepared.origins), len(prepared.axis))
    on_fewer = fitted(step, SPECTRA[:6]).chain.apply(SPECTRA)
    if not np.allclose(on_fewer, prepared.spectra[: len(SPECTRA)]):
        assert learns([step])


@pytest.mark.parametrize(("window", "order", "derivative"), [(5, 2, 0), (11, 2, 1), (15, 3, 2)])
def test_savitzky_golay_equals_scipy_on_an_even_axis(window, order, derivative):
    step = steps.SavitzkyGolay(window=window, order=order, derivative=derivative)
    expected = savgol_filter(SPECTRA, window, order, derivative, delta=AXIS[1] - AXIS[0])
    np.testing.assert_allclose(fitted(step).spectra, expected, atol=1e-9 * np.abs(expected).max())


@given(seed=st.integers(0, 1000), derivative=st.integers(0, 2))
def test_savitzky_golay_differentiates_a_parabola_on_an_uneven_axis(seed, derivative):
    rng = np.random.default_rng(seed)
    axis = np.cumsum(rng.uniform(0.5, 1.5, 30))
    parabola = np.polynomial.Polynomial(rng.normal(size=3))
    step = steps.SavitzkyGolay(window=7, derivative=derivative)
    found = fitted(step, parabola(axis)[None], axis).spectra[0]
    np.testing.assert_allclose(found, parabola.deriv(derivative)(axis), atol=1e-8)


def test_a_window_does_not_reach_across_a_gap():
    axis, jump = np.r_[:10, 50:60].astype(float), np.repeat([[0.0, 9.0]], 10, axis=1)
    found = fitted(steps.SavitzkyGolay(window=5, derivative=1), jump, axis).spectra
    np.testing.assert_allclose(found, 0, atol=1e-12)
    with pytest.raises(InvalidInput, match="11 points in a row"):
        fitted(steps.SavitzkyGolay(window=11), jump, axis)


@pytest.mark.parametrize(
    ("step", "gain", "order"),
    [
        (steps.Snv(), 1.7, 0),
        (steps.Msc(), 1.7, 0),
        (steps.Emsc(), 1.7, 2),
        (steps.Detrend(), 1, 2),
        (steps.Baseline(), 1, 0),
        (steps.Baseline(shape="linear"), 1, 1),
    ],
)
def test_what_a_step_is_for_is_removed(step, gain, order):
    prepared = fitted(step)
    distorted = gain * SPECTRA + np.polyval([0.3, -0.2, 0.5][: order + 1], AXIS / 1000)
    np.testing.assert_allclose(prepared.chain.apply(distorted), prepared.spectra, atol=1e-10)
    assert prepared.spectra.std(axis=0).max() > 1e-3


def test_msc_snv_and_autoscaling_equal_their_definitions():
    slope, offset = np.polyfit(SPECTRA.mean(axis=0), SPECTRA.T, 1)[:, :, None]
    np.testing.assert_allclose(fitted(steps.Msc()).spectra, (SPECTRA - offset) / slope)
    for step, axis in ((steps.Snv(), 1), (steps.Autoscale(), 0)):
        count = SPECTRA.shape[axis]
        np.testing.assert_allclose(
            fitted(step).spectra, scale(SPECTRA, axis=axis) * np.sqrt(1 - 1 / count)
        )


def test_conversions_follow_the_declared_signal():
    reflectance = 10**-SPECTRA
    expected = (1 - reflectance) ** 2 / (2 * reflectance)
    for values, signal in (
        (reflectance, None),
        (100 * reflectance, "Reflectance percent"),
        (SPECTRA, "absorbance"),
    ):
        np.testing.assert_allclose(
            fitted(steps.KubelkaMunk(), values, signal=signal).spectra, expected
        )
    np.testing.assert_allclose(fitted(steps.ToAbsorbance(), reflectance).spectra, SPECTRA)
    with pytest.raises(InvalidInput, match="already"):
        fitted(steps.ToAbsorbance(), signal="absorbance")
    with pytest.raises(InvalidInput, match="from 0 to 1"):
        fitted(steps.KubelkaMunk(), 100 * reflectance)


def test_noise_is_added_to_copies_only():
    prepared = fitted(steps.AddNoise(level=0.1, copies=3))
    added = prepared.spectra - SPECTRA[prepared.origins]
    assert not added[:12].any()
    assert added[12:].std() == pytest.approx(0.1 * np.sqrt(SPECTRA.var(axis=0).mean()), rel=0.05)
    assert prepared.chain.apply(SPECTRA) is SPECTRA
