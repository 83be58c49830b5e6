"""U-PLS, N-PLS, BLLS, the constructed EEM and `auto`, through HTTP."""

import numpy as np
import pytest

from tests.support import public_data
from tests.support import regression_trials as trials
from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, column, eems, post_calibration, predict

CONSTRUCTED = [{"name": "constructed_eem"}]
with_rbl = pytest.mark.parametrize("method", trials.WITH_RBL.values(), ids=list(trials.WITH_RBL))


def spectra(assay, amounts, *, known=True, signal=1.0, unit=1.0):
    references = unit * amounts[:, : assay.analytes] if known else None
    grid = assay.excitation_nm, assay.emission_nm
    return eems(*grid, signal * assay.measure(amounts), references, "abc"[: assay.analytes])


def calibrated(client, assay, **options):
    return calibrate(client, spectra(assay, assay.standards(8)), **options)


def verdicts(prediction):
    return {result["verdict"] for result in prediction["results"]}


@with_rbl
@pytest.mark.parametrize(("collinear", "limit"), [(False, 0.012), (True, 0.03)])
def test_the_swanrf_simulation_has_no_runaway(client, method, collinear, limit):
    draws = [trials.paper_outcomes(client, seed, collinear, method) for seed in range(2)]
    errors, kept, inside = np.concatenate(draws).T
    assert np.median(np.abs(errors)) < limit / 2
    assert kept.mean() > 0.9
    assert np.abs(errors[(kept > 0) & (inside == 0)]).max(initial=0) < 3 * limit


@pytest.mark.parametrize("name", ["upls", "blls"])
def test_intervals_cover_the_truth_in_random_assays(client, name):
    draws = [trials.assay_outcomes(client, seed, trials.WITH_RBL[name]) for seed in range(6)]
    _, kept, inside = np.concatenate(draws).T
    assert kept.mean() > 0.85
    assert inside[kept > 0].mean() > 0.85


@with_rbl
def test_each_sample_has_its_own_count_and_limits(client, method):
    assay = random_assay(7, analytes=1, interferents=2, scatter=True)
    amounts = np.array([[0.5, 0, 0], [0.5, 0.7, 0], [0.5, 0.7, 0.7], [0, 0.7, 0]])
    prediction = predict(client, calibrated(client, assay, method=method), spectra(assay, amounts))
    found = [result["diagnostics"] for result in prediction["results"]]
    assert [each["interferents"] for each in found] == [0, 1, 2, 1]
    assert found[0]["sensitivity"] > found[1]["sensitivity"] > found[2]["sensitivity"]
    assert column(prediction, "lod")[0] < column(prediction, "lod")[2]
    assert prediction["results"][3]["qualifier"] == "<LOD"
    np.testing.assert_allclose(column(prediction, "estimate"), amounts[:, 0], atol=0.02)


@with_rbl
def test_an_interferent_with_the_analytes_emission_is_rejected(client, method):
    assay = random_assay(11, analytes=1, interferents=1)
    assay.emission[:, 1] = assay.emission[:, 0]
    calibration = calibrated(client, assay, method=method)
    assert verdicts(predict(client, calibration, spectra(assay, assay.unknowns(3)))) == {"rejected"}


@pytest.mark.parametrize("method", [{"name": "npls"}, *trials.WITH_RBL.values()])
def test_empty_unknowns_are_rejected_and_spare_the_rest(client, method):
    assay = random_assay(3, analytes=1, interferents=0)
    calibration, values = (
        calibrated(client, assay, method=method),
        assay.measure(np.ones((4, 1)) / 2),
    )
    values[:3] = np.array([np.nan, 7.0, 1e12])[:, None, None]
    prediction = predict(client, calibration, eems(assay.excitation_nm, assay.emission_nm, values))
    assert [each["verdict"] == "rejected" for each in prediction["results"]] == [True] * 3 + [False]


@pytest.mark.parametrize("name", ["upls", "npls"])
def test_without_rbl_clean_samples_are_read_and_interferents_rejected(client, name):
    errors, kept, _ = trials.assay_outcomes(client, 1, {"name": name}, interferents=0).T
    assert kept.all()
    assert np.abs(errors).max() < 0.02
    # Seven standards set limits so loose that this interferent passes them.
    errors, kept, _ = trials.paper_outcomes(client, 0, False, {"name": name}).T
    assert np.abs(errors).max() > 0.05
    assert np.abs(errors[kept > 0]).max(initial=0) < 0.02


@with_rbl
def test_changing_the_units_changes_nothing_else(client, method):
    found = []
    for signal, unit in ((1, 1), (1e-12, 1e12), (1e12, 1e-12)):
        assay = random_assay(15, analytes=2, interferents=1, scatter=True)
        standards = spectra(assay, assay.standards(7), signal=signal, unit=unit)
        unknown = spectra(assay, assay.unknowns(1), known=False, signal=signal)
        prediction = predict(client, calibrate(client, standards, method=method), unknown)
        found.append([column(prediction, field) / unit for field in ("estimate", "loq")])
    np.testing.assert_allclose(found[1:], [found[0]] * 2, rtol=1e-3)


@pytest.mark.parametrize(
    ("known", "method", "code"),
    [
        ([[1, 0], [0, 1]], {"name": "upls", "rbl": True}, "too_few_standards"),
        ([[1, 2], [2, 4], [3, 6]], {"name": "blls"}, "proportional_analytes"),
        ([[1, np.nan], [np.nan, 1]], {"name": "blls"}, "incomplete_references"),
        ([[1, 0], [0, 1]], {"name": "blls", "components": 3}, "too_many_components"),
        ([[1, 0], [0, 1]], {"name": "blls", "interferents": 20}, "too_many_components"),
    ],
)
def test_designs_that_cannot_work_are_refused(client, known, method, code):
    assay, known = random_assay(0, analytes=2, interferents=0), np.array(known, float)
    values = assay.measure(np.nan_to_num(known))
    standards = eems(assay.excitation_nm, assay.emission_nm, values, known, "ab")
    response = post_calibration(client, standards, method=method)
    assert (response.status_code, response.json()["code"]) == (422, code)


@pytest.mark.parametrize("name", ["upls", "npls", "blls", "auto"])
def test_constant_standards_are_refused(client, name):
    standards = eems(range(250, 256), range(400, 408), np.zeros((9, 6, 8)), np.arange(9.0), "a")
    response = post_calibration(client, standards, method={"name": name})
    assert (response.status_code, response.json()["code"]) == (422, "no_signal")


def test_interferents_without_rbl_are_refused(client):
    assay = random_assay(0)
    method = {"name": "upls", "interferents": 1}
    response = post_calibration(client, spectra(assay, assay.standards(6)), method=method)
    assert response.status_code == 422
    assert "rbl" in response.json()["detail"]


def test_blls_reads_amino_acids_from_one_pure_standard_each(client):
    data = public_data.load("eem_amino")
    grid, pure = (data["excitation"], data["emission"]), np.arange(5) < 3
    _, prediction = trials.trial(client, grid, data["X"], data["Y"], pure, method={"name": "blls"})
    errors, kept, inside = trials.outcomes(prediction, data["Y"][3:]).T
    assert kept.all()
    assert inside.all()
    assert np.abs(errors / data["Y"][3:].ravel()).max() < 0.15


@pytest.mark.parametrize("pure_standards", [True, False])
def test_the_constructed_eem_finds_each_peak_and_calibrates(client, pure_standards):
    assay = random_assay(2, analytes=2, interferents=1, scatter=False)
    amounts = np.vstack([assay.standards(8), np.eye(3)[: 2 * pure_standards]])
    calibration = calibrate(
        client, spectra(assay, amounts), method=trials.WITH_RBL["npls"], preprocessing=CONSTRUCTED
    )
    peaks = calibration["preprocessing"][-1]["peaks"]
    for at, name in enumerate("ab"):
        for way in ("excitation", "emission"):
            profile = getattr(assay, way)[:, at]
            found = np.interp(peaks[name][f"{way}_nm"], getattr(assay, f"{way}_nm"), profile)
            assert found > 0.99 * profile.max()
    truth = assay.unknowns(3)
    prediction = predict(client, calibration, spectra(assay, truth))
    np.testing.assert_allclose(column(prediction, "estimate"), truth[:, :2].ravel(), atol=0.03)
    found = np.corrcoef(column(prediction, "estimate", "a"), truth[:, 0])[0, 1]
    assert prediction["summary"][0]["r_prediction"] == pytest.approx(found)


def test_a_constructed_eem_takes_given_peaks_and_ignores_the_cells_off_its_lines(client):
    assay = random_assay(2, analytes=1, interferents=0, scatter=False)
    step = {"name": "constructed_eem", "peaks": {"a": {"excitation_nm": 280.4, "emission_nm": 400}}}
    calibration = calibrated(client, assay, preprocessing=[step])
    assert calibration["method"]["name"] in {"upls", "npls"}
    assert calibration["preprocessing"][-1]["peaks"]["a"]["excitation_nm"] == 280
    values = assay.measure(np.full((1, 1), 0.5)).repeat(2, axis=0)
    values[1, :3, :5] += 0.5
    prediction = predict(client, calibration, eems(assay.excitation_nm, assay.emission_nm, values))
    assert np.ptp(column(prediction, "estimate")) == pytest.approx(0, abs=1e-12)
    assert "rejected" not in verdicts(prediction)


@pytest.mark.parametrize(
    ("name", "emission_nm", "code"),
    [("z", 400, "unknown_analyte"), ("a", 900, "peak_outside_grid")],
)
def test_a_peak_that_cannot_be_used_is_refused(client, name, emission_nm, code):
    assay, peak = random_assay(2), {"excitation_nm": 280, "emission_nm": emission_nm}
    steps = [{"name": "constructed_eem", "peaks": {name: peak}}]
    response = post_calibration(client, spectra(assay, assay.standards(8)), preprocessing=steps)
    assert (response.status_code, response.json()["code"]) == (422, code)


@pytest.mark.parametrize("variant", trials.COMPARED)
def test_the_three_methods_of_the_constructed_eem_paper_on_dorrit(client, variant):
    _, figures = trials.dorrit_comparison(client, variant)
    for name in ("hydroquinone", "tryptophan"):
        _, r_calibration, rmsec, r_left_out, rmsecv, r_prediction, _ = figures[name]
        assert r_calibration > r_left_out > 0.95
        assert rmsec < rmsecv
        assert r_prediction > 0.97


def test_auto_keeps_parafac_for_trilinear_standards(client):
    values, known, *grid = public_data.dorrit()
    calibration = calibrate(client, eems(*grid, values, known, trials.DORRIT_NAMES))
    assert calibration["method"]["name"] == "parafac"
    assert any("chose parafac" in note for note in calibration["notes"])


@pytest.mark.parametrize(
    ("split", "limit", "least_kept"),
    [("sugar, every third", 2.2, 0.96), ("gluten, every fourth", 3, 0.75)],
)
def test_auto_regresses_where_no_component_is_the_analytes(client, split, limit, least_kept):
    calibration, found = trials.measured_trial(client, split)
    errors, kept, inside = found.T
    assert calibration["method"]["name"] in {"upls", "npls"}
    assert any("no_own_component" in note for note in calibration["notes"])
    assert any("several folds" in note for note in calibration["notes"]) == ("gluten" in split)
    assert np.sqrt(np.mean(errors**2)) < limit
    assert inside[kept > 0].mean() > 0.9
    assert kept.mean() >= least_kept


def test_most_samples_that_drifted_away_from_the_standards_are_rejected(client):
    errors, kept, _ = trials.measured_trial(client, "sugar, the last third")[1].T
    wrong = np.abs(errors) > 5
    assert wrong.sum() > 30
    assert kept[wrong].mean() < 0.25


def test_auto_survives_a_refusal_by_parafac(client):
    assay = random_assay(4, analytes=1, interferents=0)
    amounts = assay.standards(10)
    grid, twice = (assay.excitation_nm, assay.emission_nm), amounts * [1, 2]
    calibration = calibrate(client, eems(*grid, assay.measure(amounts), twice, "ab"))
    assert calibration["method"]["name"] in {"upls", "npls"}
    assert any("same ratio" in note for note in calibration["notes"])
    assert not codes(calibration["warnings"])
