"""Preprocessing, selection, ensembles, local models and `auto`, through HTTP."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from app.solvers.simulation import nir_mixtures, swanrf_paper
from tests.support import public_data
from tests.support.nir_trials import Task, task, trial, tuned_pls_error
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    eems,
    one_way,
    post_calibration,
    predict,
)

DRAWN = nir_mixtures(3, 80, channels=120)
AXIS, VALUES, KNOWN = DRAWN.wavelength_nm, DRAWN.values, DRAWN.concentrations[:, 0]
SIMULATED = Task("simulated", AXIS, VALUES, KNOWN, np.arange(80) >= 60)
STANDARDS = SIMULATED.spectra(~SIMULATED.is_test)
PLS = {"name": "pls"}


@pytest.mark.parametrize("selection", [None, {"name": "sipls", "intervals": 6}, {"name": "cars"}])
@pytest.mark.parametrize(
    "method",
    [
        PLS,
        {"name": "bagging_pls", "members": 30},
        {"name": "boosting_pls", "members": 15},
        {"name": "local_pls"},
    ],
    ids=lambda method: method["name"],
)
def test_each_method_with_each_selection(client, method, selection):
    calibration, error, covered = trial(client, SIMULATED, method=method | {"selection": selection})
    (figures,) = calibration["analytes"]
    assert error < 0.06
    assert 0.5 < figures["rmsecv"] / error < 2.5
    assert covered.mean() >= 0.85
    assert calibration["method"]["name"] == method["name"]
    assert (
        bool(calibration["selected_wavelengths"])
        == bool(figures["selected_ranges"])
        == bool(selection)
    )


def test_dropped_boosting_rounds_are_noted(client):
    calibration = calibrate(client, STANDARDS, method={"name": "boosting_pls", "members": 60})
    assert any("reached a mean loss of 0.5" in note for note in calibration["notes"])


def test_scaling_is_fitted_inside_each_fold(client):
    calibration = calibrate(
        client,
        SIMULATED.spectra(slice(20)),
        method=PLS | {"components": 6},
        preprocessing=[{"name": "autoscale"}],
        validation={"folds": "loo"},
    )
    pipeline = make_pipeline(StandardScaler(), PLSRegression(6, scale=False))
    expected = cross_val_predict(pipeline, VALUES[:20], KNOWN[:20], cv=LeaveOneOut())
    np.testing.assert_allclose(
        [each["cross_validated"] for each in calibration["standards"]], expected
    )


def test_a_chain_is_stored_and_treats_a_lone_scattered_or_gapped_sample_alike(client):
    steps = [{"name": "emsc"}, {"name": "savitzky_golay", "derivative": 1}, {"name": "add_noise"}]
    calibration = calibrate(client, STANDARDS, method=PLS, preprocessing=steps)
    assert [step["name"] for step in calibration["preprocessing"]] == [s["name"] for s in steps]
    batch = predict(client, calibration, one_way(AXIS, VALUES[60:]))
    odd = np.array([1.4 * VALUES[60] + 0.2, VALUES[60], -VALUES[60]])
    odd[1, 40:43] = np.nan
    scattered, gapped, inverted = predict(client, calibration, one_way(AXIS, odd))["results"]
    first = batch["results"][0]
    assert (scattered["estimate"], scattered["verdict"]) == (
        pytest.approx(first["estimate"]),
        first["verdict"],
    )
    assert "missing_cells" in codes(gapped["reasons"])
    assert gapped["estimate"] == pytest.approx(first["estimate"], abs=first["standard_error"])
    assert "cannot_preprocess" in codes(inverted["reasons"])


def test_unknowns_need_only_the_ranges_that_come_first(client):
    steps = [{"name": "ranges", "ranges": [[1200, 1700], [1900, 2400]]}, {"name": "savitzky_golay"}]
    calibration = calibrate(client, STANDARDS, method=PLS, preprocessing=steps)
    whole, part = (
        column(predict(client, calibration, one_way(AXIS[kept], VALUES[60:, kept])), "estimate")
        for kept in (AXIS > 0, (AXIS >= 1200) & (AXIS <= 2400) & (np.abs(AXIS - 1800) >= 100))
    )
    np.testing.assert_allclose(whole, part)


def test_kennard_stone_keeps_a_test_set_out(client):
    spectra = SIMULATED.spectra(slice(None))
    calibration = calibrate(client, spectra, method=PLS, validation={"test_fraction": 0.25})
    (figures,) = calibration["analytes"]
    assert (figures["standards"], figures["test_samples"]) == (60, 20)
    used = {each["sample_id"] for each in calibration["standards"]}
    spectra["samples"] = [each for each in spectra["samples"] if each["id"] not in used]
    (summary,) = predict(client, calibration, spectra)["summary"]
    assert (figures["rmsep"], figures["r_prediction"]) == pytest.approx(
        (summary["rmsep"], summary["r_prediction"])
    )


def test_auto_finds_a_local_model_for_a_curved_response(client):
    drawn = nir_mixtures(4, 330, channels=60)
    known = (drawn.concentrations[:, 0] - 4) ** 2 + 20
    curved = Task("curved", drawn.wavelength_nm, drawn.values, known, np.arange(330) >= 280)
    calibration, error, _ = trial(client, curved)
    assert calibration["method"]["name"] == "local_pls"
    assert error < 0.8 * tuned_pls_error(curved)


def test_auto_keeps_plain_pls_where_nothing_is_better_and_shows_the_rest(client):
    calibration, _, _ = trial(client, SIMULATED)
    (chosen,) = [each for each in calibration["leaderboard"] if each["chosen"]]
    assert (chosen["method"]["name"], chosen["method"]["selection"]) == ("pls", None)
    assert len(calibration["leaderboard"]) > 5


def test_auto_keeps_the_preprocessing_that_it_is_given(client):
    calibration = calibrate(client, STANDARDS, preprocessing=[{"name": "msc"}])
    assert calibration["preprocessing"] == [{"name": "msc"}]


@pytest.mark.parametrize("name", ["beer", "gasoline"])
def test_auto_against_a_tuned_pls(client, name):
    measured = task(name, 0)
    calibration, error, covered = trial(client, measured)
    assert error / tuned_pls_error(measured) < {"beer": 0.4, "gasoline": 1.1}[name]
    assert 0.7 < calibration["analytes"][0]["rmsecv"] / error < 1.5
    assert covered.mean() >= 0.9


@pytest.mark.parametrize("method", [PLS | {"selection": {"name": "cars"}}, {"name": "auto"}])
def test_shuffled_references_show_no_skill(client, method):
    shuffled = task("gasoline", 0)
    shuffled.known = np.random.default_rng(0).permutation(shuffled.known)
    steps = [{"name": "savitzky_golay", "window": 3, "derivative": 1}]
    calibration = calibrate(client, shuffled.spectra(slice(50)), method=method, preprocessing=steps)
    assert calibration["analytes"][0]["rmsecv"] >= 0.9 * shuffled.known[:50].std()
    assert "no_predictive_power" in codes(calibration["warnings"])
    results = predict(client, calibration, shuffled.spectra(slice(50, None)))["results"]
    assert all(result["verdict"] != "ok" for result in results)


def test_two_channels_give_corn_moisture_and_the_whole_spectrum_still_guards_it(client):
    corn, others = task("corn", 0), public_data.load("nir_corn")
    calibration = calibrate(
        client, corn.spectra(~corn.is_test), method=PLS | {"selection": {"name": "cars"}}
    )
    assert {1908, 2108} <= set(calibration["selected_wavelengths"]["y"])
    for instrument in ("X", "X_mp5", "X_mp6"):
        spectra = one_way(corn.axis, others[instrument][corn.is_test])
        rejected = np.mean(
            [r["verdict"] == "rejected" for r in predict(client, calibration, spectra)["results"]]
        )
        assert rejected <= 0.05 if instrument == "X" else rejected >= 0.95


def test_a_wrong_reference_is_named(client):
    known = KNOWN[:60] + 2 * (np.arange(60) == 17)
    warnings = calibrate(client, one_way(AXIS, VALUES[:60], known, "y"), method=PLS)["warnings"]
    assert [each["code"] for each in warnings] == ["suspect_standard"]
    assert warnings[0]["message"].count("'s") == 1
    assert "'s17'" in warnings[0]["message"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"preprocessing": [{"name": "snv"}, {"name": "to_absorbance"}]}, "cannot_preprocess"),
        ({"preprocessing": [{"name": "ranges", "ranges": [[1, 2]]}]}, "empty_range"),
        ({"preprocessing": [{"name": "savitzky_golay", "window": 4}]}, "invalid_request"),
        ({"preprocessing": [{"name": "inner_filter"}]}, "step_kind_mismatch"),
        ({"method": PLS | {"selection": {"name": "sipls", "intervals": 200}}}, "invalid_request"),
        ({"method": {"name": "bagging_pls", "components": 59}}, "too_many_components"),
    ],
)
def test_what_cannot_run_is_refused(client, options, code):
    response = post_calibration(client, STANDARDS, **options)
    assert (response.status_code, response.json()["code"]) == (422, code)


def test_normalising_an_eem_is_refused_as_it_removes_the_concentration(client):
    drawn = swanrf_paper(0)
    standards = eems(
        drawn.excitation_nm, drawn.emission_nm, drawn.values, drawn.concentrations, "abcd"
    )
    response = post_calibration(client, standards, preprocessing=[{"name": "snv"}])
    assert response.json()["code"] == "step_method_mismatch"


def test_the_final_model_is_one_that_the_folds_tried(client):
    """On corn starch, all the standards together favour a preprocessing that no fold does."""
    corn = public_data.load("nir_corn")
    spectra = one_way(corn["axis"], corn["X"], corn["Y"][:, 3], ["starch"])

    (starch,) = calibrate(client, spectra)["analytes"]

    assert starch["rmsec"] < starch["rmsecv"] < 0.06
