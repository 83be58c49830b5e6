"""Decomposing and calibrating arrays with named axes, through HTTP."""

import numpy as np
import pytest

from tests.harness.calls import refused
from tests.support.arrays import (
    AXES,
    LAYOUTS,
    array_assay,
    arrays,
    has_one_peak,
    lone_figures,
    profiles_in,
    worst_match,
)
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
from tests.support.trials import covered

HPLC, OVER_TIME, OVER_PH = (
    LAYOUTS[name] for name in ("HPLC-DAD", "EEMs over time", "EEMs over pH")
)


@pytest.fixture(scope="module")
def over_ph(client):
    assay = array_assay(4, OVER_PH, scatter=True)
    return assay, calibrate(client, assay.standards())


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_count_and_the_profiles_are_found(client, layout):
    names = LAYOUTS[layout]
    assay = array_assay(2, names, analytes=3, interferents=0, scatter="emission" in names)
    found = decompose(client, assay.spectra(assay.unknowns(6)))
    assert (found["components"], found["converged"], found["warnings"]) == (3, True, [])
    assert (found["scatter"] != "none") == ("emission" in names)
    assert [axis["name"] for axis in found["profiles"]["axes"]] == list(names)
    assert worst_match(profiles_in(found), assay.profiles) > 0.99


def test_one_sample_with_three_axes_resolves_by_itself(client):
    assay = array_assay(2, OVER_TIME, analytes=2, interferents=0, noise=0.001)
    found = decompose(client, assay.spectra(assay.unknowns(1)))
    assert (found["components"], found["warnings"]) == (2, [])
    assert worst_match(profiles_in(found), assay.profiles) > 0.99


def test_residuals_along_each_axis_show_a_bad_scan(client):
    assay = array_assay(3, OVER_TIME, analytes=2, interferents=0, noise=0.002)
    values = assay.measure(assay.unknowns(5))
    values[:, 7] += assay.rng.normal(scale=0.05, size=values[:, 7].shape)
    method = {"name": "parafac", "components": 2}
    found = decompose(client, arrays(assay.axes, values), method=method, scatter="none")
    model = np.einsum("nk,in,jn,ln->kijl", found["profiles"]["scores"], *profiles_in(found))
    for way, axis in enumerate(found["diagnostics"]["residuals"], start=1):
        squares = np.moveaxis(values - model, way, 0).reshape(values.shape[way], -1) ** 2
        np.testing.assert_allclose(axis["root_mean_square"], np.sqrt(squares.mean(axis=1)))
    assert np.argmax(found["diagnostics"]["residuals"][0]["root_mean_square"]) == 7


def test_shapes_bring_noisy_profiles_nearer_the_truth_and_can_be_repeated(client):
    assay = array_assay(1, HPLC, analytes=2, interferents=0, noise=0.03)
    spectra = assay.spectra(assay.unknowns(5))

    def fit(**options):
        return decompose(client, spectra, method={"name": "parafac", "components": 2} | options)

    smooth = {"smoothness": dict.fromkeys(HPLC, "auto")}
    plain, smoothed, both = fit(), fit(**smooth), fit(unimodal=["retention"], **smooth)
    errors = [1 - worst_match(profiles_in(r), assay.profiles) for r in (plain, smoothed, both)]
    assert max(errors[1:]) < 0.6 * errors[0]
    assert all(map(has_one_peak, profiles_in(both)[0].T))
    assert both["converged"]
    assert fit(**both["method"])["profiles"] == both["profiles"]


def test_a_rough_way_is_hardly_smoothed(client):
    assay = array_assay(1, LAYOUTS["GC-MS"], analytes=2, interferents=0)
    method = {"name": "parafac", "smoothness": {"mass": "auto"}}
    found = decompose(client, assay.spectra(assay.unknowns(5)), method=method)
    assert worst_match(profiles_in(found), assay.profiles) > 0.999


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lone_unknowns_with_interferents_get_honest_intervals(client, layout):
    figures = lone_figures(client, LAYOUTS[layout], range(20, 24))
    assert figures["rejected"] < 0.2
    assert figures["coverage"] > 0.8
    assert figures["median_standard_error"] < 0.02


@pytest.mark.parametrize("names", [*LAYOUTS.values(), ("excitation", "emission")])
def test_an_interferent_that_differs_along_one_axis_only_is_not_passed_off(client, names):
    assay = array_assay(8, names)
    calibration = calibrate(client, assay.standards())
    for profiles in assay.profiles[1:]:
        profiles[:, 1] = profiles[:, 0]
    (result,) = predict(client, calibration, assay.spectra(assay.unknowns(1)))["results"]
    assert result["verdict"] == "rejected"
    assert "not_identifiable" in codes(result["reasons"])


def test_a_third_axis_parts_an_interferent_with_the_analytes_own_emission(client):
    assay = array_assay(8, OVER_TIME, noise=0.002)
    assay.profiles[2][:, 1] = assay.profiles[2][:, 0]
    calibration = calibrate(client, assay.standards())
    (result,) = predict(client, calibration, assay.spectra(np.array([[0.4, 0.8]])))["results"]
    assert result["verdict"] == "ok"
    assert result["estimate"] == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(
    "method",
    [
        {"name": "swanrf"},
        {"name": "parafac", "unimodal": ["retention"], "smoothness": {"retention": "auto"}},
    ],
)
def test_other_methods_and_options_calibrate_a_chromatogram(client, method):
    assay = array_assay(5, HPLC)
    calibration, truth = calibrate(client, assay.standards(), method=method), assay.unknowns(3)
    found = predict(client, calibration, assay.spectra(truth))
    np.testing.assert_allclose(column(found, "concentration"), truth[:, 0], atol=0.02)


def test_auto_regresses_a_property_that_has_no_component(client):
    assay = array_assay(0, HPLC, analytes=3, interferents=0)
    amounts = assay.unknowns(24)
    quality = 1 + amounts @ [1, -1, 0.5]
    calibration = calibrate(
        client, arrays(assay.axes, assay.measure(amounts[4:]), quality[4:], "q")
    )
    assert calibration["method"]["name"] in ("upls", "npls")
    found = predict(client, calibration, assay.spectra(amounts[:4]))
    np.testing.assert_allclose(column(found, "estimate"), quality[:4], atol=0.03)


def test_runs_whose_peaks_wander_get_intervals_to_match(client):
    assay = array_assay(0, HPLC)
    assay.jitter = 0.4
    calibration, truth = calibrate(client, assay.standards()), assay.unknowns(6)
    results = predict(client, calibration, assay.spectra(truth))["results"]
    assert covered(results, truth[:, 0]).all()


def test_axes_are_matched_by_name_and_points(client, over_ph):
    assay, calibration = over_ph
    values, (excitation, emission, (_, _, ph)) = assay.measure(assay.unknowns(2)), assay.axes
    expected = column(predict(client, calibration, arrays(assay.axes, values)), "estimate")
    spare = np.concatenate([values, 9 * values[..., :1]], axis=-1)
    axes = [("pH", None, [11, *ph[::-1]]), emission, excitation]
    turned = arrays(axes, spare[..., ::-1].transpose(0, 3, 2, 1))
    np.testing.assert_allclose(column(predict(client, calibration, turned), "estimate"), expected)


def test_a_time_axis_in_another_unit_and_step_is_aligned(client):
    assay = array_assay(5, HPLC, interferents=0)
    calibration, minutes = calibrate(client, assay.standards()), AXES["retention"][1]
    seconds = np.arange(240, 361.0)
    values = assay.measure(np.array([[0.5]]))[0]
    resampled = np.array([[np.interp(seconds / 60, minutes, each) for each in values.T]]).mT
    found = predict(
        client, calibration, arrays([("retention", "s", seconds), assay.axes[1]], resampled)
    )
    assert column(found, "concentration") == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize(
    ("axis", "code", "words"),
    [
        (("acidity", None, [3, 5, 6.5, 9]), "axis_mismatch", "'acidity'"),
        (("pH", "mV", [3, 5, 6.5, 9]), "axis_unit_mismatch", "'mV'"),
        (("pH", None, [3, 5.3, 6.5, 9]), "range_not_covered", "pH at 5"),
    ],
)
def test_an_axis_that_does_not_match_is_refused(client, over_ph, axis, code, words):
    assay, calibration = over_ph
    spectra = arrays([*assay.axes[:2], axis], assay.measure(assay.unknowns(1)))
    assert words in refused(post_prediction(client, calibration, spectra), 422, code)


def test_a_plain_eem_is_refused_by_a_calibration_on_arrays(client, over_ph):
    assay, calibration = over_ph
    one = eems(AXES["excitation"][1], AXES["emission"][1], assay.measure(assay.unknowns(1))[..., 0])
    refused(post_prediction(client, calibration, one), 422, "kind_mismatch")


def test_corrections_find_the_eems_inside_an_array(client):
    assay = array_assay(4, OVER_PH, scatter=True)
    steps = [{"name": "crop", "emission_nm": [320, 470]}, {"name": "interpolate_scatter"}]
    spectra = assay.spectra(assay.unknowns(5))
    method = {"name": "parafac", "components": 2}
    found = decompose(client, spectra, preprocessing=steps, method=method)
    planted = [assay.profiles[0], assay.profiles[1][3:22], assay.profiles[2]]
    assert worst_match(profiles_in(found), planted) > 0.98
    assert found["explained_variance_percent"] > 99


def test_a_saturated_detector_is_left_out_of_a_chromatogram(client):
    assay = array_assay(5, HPLC, interferents=0)
    calibration = calibrate(client, assay.standards())
    clipped = np.minimum(assay.measure(np.array([[0.9]])), 0.6)
    found = predict(client, calibration, arrays(assay.axes, clipped))
    assert column(found, "concentration") == pytest.approx(0.9, rel=0.01)


@pytest.mark.parametrize(
    ("names", "options", "code"),
    [
        *((OVER_PH, {"method": {"name": n}}, "too_many_ways") for n in ("swanrf", "atld", "dtld")),
        (OVER_PH, {"method": {"name": "parafac", "components": 14}}, "too_many_components"),
        (OVER_PH, {"preprocessing": [{"name": "inner_filter"}]}, "step_kind_mismatch"),
        (HPLC, {"method": {"name": "pls"}}, "method_kind_mismatch"),
        (HPLC, {"method": {"name": "parafac", "unimodal": ["time"]}}, "unknown_axis"),
        (HPLC, {"method": {"name": "parafac", "smoothness": {"samples": 1}}}, "unknown_axis"),
        (HPLC, {"scatter": {"rayleigh_1": [-10, 10]}}, "step_kind_mismatch"),
        (HPLC, {"preprocessing": [{"name": "snv"}]}, "step_method_mismatch"),
    ],
)
def test_what_a_method_cannot_do_is_refused(client, names, options, code):
    refused(post_calibration(client, array_assay(0, names).standards(3), **options), 422, code)
