"""Each correction undoes the effect planted for it, once, and fails without its input."""

import numpy as np
import pytest

from app.solvers.preprocessing.scatter import offsets
from app.solvers.simulation import gaussian
from tests.support import public_data
from tests.support.assays import random_assay, ridges
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    decompose,
    eems,
    post_calibration,
    post_prediction,
    predict,
)

ASSAY = random_assay(1, analytes=1, interferents=0, scatter=False, shot_noise=False)
EX, EM = ASSAY.excitation_nm, ASSAY.emission_nm
LEVELS, TRUTH = np.array([0.2, 0.4, 0.6, 0.8, 1.0]), np.array([0.3, 0.7])
WAVELENGTHS = np.arange(230.0, 511, 2)


def measure(amounts):
    return ASSAY.measure(np.array(amounts, float)[:, None])


def spectra(values, known=None, *, blanks=None, **fields):
    body = eems(EX, EM, values, known, ["dye"], **fields)
    if blanks is not None:
        roles = ["solvent_blank"] * len(blanks)
        body["samples"] += eems(EX, EM, blanks, prefix="blank", role=roles)["samples"]
    return body


def found(client, calibration, body):
    prediction = predict(client, calibration, body)
    assert all(result["verdict"] == "ok" for result in prediction["results"]), prediction["results"]
    return column(prediction, "estimate")


def refusal(response):
    assert response.status_code == 422
    return response.json()["code"]


@pytest.fixture(scope="module")
def plain(client):
    return calibrate(client, spectra(measure(LEVELS), LEVELS))


def test_blanks_are_averaged_stored_replaced_and_never_subtracted_twice(client):
    # The solvent holds the analyte, so no fit could set it aside.
    standards = spectra(measure(LEVELS + 0.1), LEVELS, blanks=measure([0.05, 0.15]))
    calibration = calibrate(client, standards)
    assert calibration["analytes"][0]["intercept"] == 0
    for body in (
        spectra(measure(TRUTH + 0.1)),
        spectra(measure(TRUTH + 0.3), blanks=measure([0.3])),
        spectra(measure(TRUTH)) | {"blank_subtracted": True},
        spectra(measure(TRUTH), blanks=measure([0.3])) | {"blank_subtracted": True},
    ):
        np.testing.assert_allclose(found(client, calibration, body), TRUTH, atol=0.01)


def test_unknowns_must_match_the_standards_as_to_their_blank(client):
    subtracted = calibrate(client, spectra(measure(LEVELS), LEVELS) | {"blank_subtracted": True})
    assert refusal(post_prediction(client, subtracted, spectra(measure(TRUTH)))) == "missing_blank"
    with_intercept = calibrate(client, spectra(measure(LEVELS + 0.1), LEVELS))
    body = spectra(measure(TRUTH + 0.1), blanks=measure([0.1]))
    assert refusal(post_prediction(client, with_intercept, body)) == "unexpected_blank"


def absorbing(amounts, strengths, path_length_cm=1.0):
    """Spectra dimmed by an absorber, with its absorbance."""

    def absorbance(nm):
        return np.outer(strengths, gaussian(nm, 270, 70))

    dimming = 10 ** -(0.5 * (absorbance(EX)[:, :, None] + absorbance(EM)[:, None]))
    scans = [
        {
            "wavelength_nm": WAVELENGTHS[::-1].tolist(),
            "values": (path_length_cm * each[::-1]).tolist(),
            "path_length_cm": path_length_cm,
        }
        for each in absorbance(WAVELENGTHS)
    ]
    return measure(amounts) * dimming, scans


def test_the_inner_filter_is_undone_once(client):
    values, scans = absorbing(LEVELS, 0.3 * LEVELS)
    calibration = calibrate(client, spectra(values, LEVELS, absorbance=scans))
    assert [step["name"] for step in calibration["preprocessing"]] == ["inner_filter"]
    values, scans = absorbing(TRUTH, [0.8, 0.1], path_length_cm=0.2)
    done = spectra(measure(TRUTH), absorbance=scans) | {"inner_filter_corrected": True}
    for body in (spectra(values, absorbance=scans), done):
        np.testing.assert_allclose(found(client, calibration, body), TRUTH, atol=0.01)

    response = post_prediction(client, calibration, spectra(values, absorbance=[scans[0], None]))
    assert refusal(response) == "missing_absorbance"
    assert "'s1'" in response.json()["detail"]
    short = {"wavelength_nm": [250, 600], "values": [0.1, 0]}
    response = post_prediction(client, calibration, spectra(values, absorbance=[short] * 2))
    assert refusal(response) == "absorbance_range_not_covered"

    values, scans = absorbing([0.5], [1.9])
    (result,) = predict(client, calibration, spectra(values, absorbance=scans))["results"]
    assert "too_absorbing" in codes(result["reasons"])


def test_a_sample_known_to_absorb_is_rejected_by_a_calibration_without_the_step(client, plain):
    values, scans = absorbing(TRUTH, [0.4, 0.01])
    dark, clear = predict(client, plain, spectra(values, absorbance=scans))["results"]
    assert "inner_filter_uncorrected" in codes(dark["reasons"])
    assert clear["verdict"] != "rejected"


def water(lamp, excitation=350):
    emission = np.arange(360.0, 441)
    band = gaussian(offsets("raman_1", np.array([excitation]), emission)[0], 0, 4)
    values = (lamp * band).tolist()
    return {
        "raman_scan": {
            "excitation_nm": excitation,
            "wavelength_nm": emission.tolist(),
            "values": values,
        }
    }


def test_raman_units_cancel_a_change_in_the_lamp(client, plain):
    standards, step = spectra(measure(LEVELS), LEVELS), [{"name": "raman_units"}]
    assert refusal(post_calibration(client, standards, preprocessing=step)) == "missing_raman_band"
    calibration = calibrate(client, standards | water(1), preprocessing=step)
    area = 4 * np.sqrt(2 * np.pi)
    done = spectra(measure(TRUTH) / area) | {"raman_normalised": True}
    for body in (spectra(0.6 * measure(TRUTH)) | water(0.6, excitation=348), done):
        np.testing.assert_allclose(found(client, calibration, body), TRUTH, atol=0.01)
    stale = post_prediction(client, calibration, spectra(measure(TRUTH)))
    assert refusal(stale) == "missing_raman_band"
    assert refusal(post_prediction(client, plain, done)) == "signal_mismatch"


def test_the_raman_area_comes_from_a_blank_that_misses_350_nm(client):
    ex, em = np.arange(330.0, 370, 3), np.arange(360.0, 460, 2)
    blank = 5 * gaussian(offsets("raman_1", ex, em), 0, 4)
    dye = gaussian(ex[:, None], 345, 15) * gaussian(em, 430, 20)
    body = eems(ex, em, [blank + dye, blank + 2 * dye, blank], role=[None, None, "solvent_blank"])
    resolved = decompose(client, body, preprocessing=[{"name": "raman_units"}], scatter="none")
    assert "351 nm" in " ".join(resolved["notes"])
    expected = np.linalg.norm(dye) / (5 * 4 * np.sqrt(2 * np.pi))
    np.testing.assert_allclose(
        resolved["profiles"]["scores"], [[expected, 2 * expected]], rtol=1e-3
    )


def test_a_flat_top_is_found_and_its_level_remembered(client):
    ceiling = 0.75 * ASSAY.clean(np.ones((1, 1))).max()
    calibration = calibrate(client, spectra(np.minimum(measure(LEVELS), ceiling), LEVELS))
    assert "saturated" in " ".join(calibration["notes"])
    for amount in (0.76, 0.95):
        body = spectra(np.minimum(measure([amount]), ceiling))
        np.testing.assert_allclose(found(client, calibration, body), amount, atol=0.005)


def test_a_detector_that_bends_before_its_limit_takes_a_level(client):
    def bent(amounts):
        values = measure(amounts)
        return np.where(values > 0.5, 0.5 + 0.3 * (values - 0.5), values)

    step = [{"name": "saturation", "level": 0.5}]
    calibration = calibrate(client, spectra(bent(LEVELS), LEVELS), preprocessing=step)
    np.testing.assert_allclose(found(client, calibration, spectra(bent(TRUTH))), TRUTH, atol=0.005)


def test_whole_counts_that_tie_at_the_top_are_not_saturation(client):
    counts = np.round(12 * measure(LEVELS))
    assert "saturated" not in " ".join(decompose(client, spectra(counts))["notes"])


def test_zeros_that_pad_a_shorter_scan_are_not_data(client):
    data = public_data.load("eem_dom")
    body = eems(data["excitation"], data["emission"], data["X"])
    crop = [{"name": "crop", "excitation_nm": [250, 455]}]
    resolved = decompose(
        client, body, method={"name": "parafac", "components": 3}, preprocessing=crop
    )
    assert "padded" in " ".join(resolved["notes"])
    assert resolved["explained_variance_percent"] > 99


def test_scatter_can_be_interpolated(client):
    scatter = ridges(EX, EM, height=5, width=2.5)
    calibration = calibrate(
        client,
        spectra(measure(LEVELS) + scatter, LEVELS),
        preprocessing=[{"name": "interpolate_scatter"}],
    )
    body = spectra(measure(TRUTH) + 2 * scatter)
    np.testing.assert_allclose(found(client, calibration, body), TRUTH, atol=0.01)


def test_a_cropped_calibration_takes_the_whole_range_or_only_its_part(client):
    crop = [{"name": "crop", "emission_nm": [450, 340]}]
    calibration = calibrate(client, spectra(measure(LEVELS), LEVELS), preprocessing=crop)
    values, part = measure(TRUTH), (EM >= 340) & (EM <= 450)
    values[:, :, ~part] = np.random.default_rng(0).normal(size=values[:, :, ~part].shape)
    np.testing.assert_allclose(
        found(client, calibration, spectra(values)),
        found(client, calibration, eems(EX, EM[part], values[:, :, part])),
    )


@pytest.mark.parametrize(
    ("steps", "code"),
    [
        ([{"name": "inner_filter"}], "missing_absorbance"),
        ([{"name": "crop"}, {"name": "crop"}], "repeated_step"),
        ([{"name": "crop", "emission_nm": [700, 800]}], "empty_range"),
        ([{"name": "constructed_eem"}], "step_method_mismatch"),
    ],
)
def test_steps_that_cannot_run_are_refused(client, steps, code):
    standards, method = spectra(measure(LEVELS), LEVELS), {"name": "parafac"}
    assert refusal(post_calibration(client, standards, method=method, preprocessing=steps)) == code
