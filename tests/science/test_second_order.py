"""Second-order calibration through HTTP, against planted truth and measured mixtures."""

import numpy as np
import pytest

from app.solvers.simulation import gaussian
from tests.support.assays import random_assay, ridges
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    eems,
    post_calibration,
    predict,
)
from tests.support.trials import amino_trial, paper_trial

NAMES = ["a", "b", "c"]


def spectra(assay, values, known=None, **fields):
    known = None if known is None else known[:, : assay.analytes]
    names = NAMES[: assay.analytes]
    return eems(assay.excitation_nm, assay.emission_nm, values, known, names, **fields)


def calibrated(client, assay, **options):
    known = assay.standards(6)
    return calibrate(client, spectra(assay, assay.measure(known), known), **options)


def assert_right(prediction, truth, *, within=0.03):
    errors = np.abs(column(prediction, "estimate") - np.ravel(truth))
    assert all(result["verdict"] != "rejected" for result in prediction["results"])
    assert errors.max() < within
    assert (errors < 4 * column(prediction, "standard_error")).all()


@pytest.mark.parametrize(("collinear", "target"), [(False, 0.0055), (True, 0.010)])
def test_the_papers_simulation(client, collinear, target):
    errors = np.array([paper_trial(client, seed, collinear)[0] for seed in range(5)])
    assert np.median(np.sqrt((errors**2).mean(axis=1))) <= target


@pytest.mark.parametrize(("name", "limit"), [("swanrf", 0.008), ("atld", 0.1), ("dtld", 0.1)])
def test_each_published_method_calibrates_with_honest_errors(client, name, limit):
    errors, prediction = paper_trial(client, 0, method={"name": name})
    assert np.sqrt((errors**2).mean()) < limit
    assert (np.abs(errors) < 3.5 * column(prediction, "standard_error")).all()


@pytest.mark.parametrize("analyte", range(3))
def test_amino_acids_from_one_standard_and_one_mixture_at_a_time(client, analyte):
    calibration, results = amino_trial(client, analyte)
    assert calibration["analytes"][0]["intercept"] == 0
    assert "single_standard" in codes(calibration["warnings"])
    for result in results:
        assert 85 <= result["recovery"]["percent"] <= 118
        assert result["interval"][0] < result["recovery"]["expected"] < result["interval"][1]


def test_analytes_left_out_of_a_standard_are_unknown_and_matched_by_their_scores(client):
    assay = random_assay(5, analytes=3, interferents=0)
    pure = np.eye(3)[[2, 0, 1]]
    standards = spectra(assay, assay.measure(pure), np.where(pure == 1, 1, np.nan))
    calibration, truth = calibrate(client, standards), assay.unknowns(2)
    assert_right(
        predict(client, calibration, spectra(assay, assay.measure(truth))), truth[:, [2, 0, 1]]
    )


def test_known_values_never_influence_the_estimate(client):
    assay = random_assay(6, analytes=2, interferents=1)
    calibration, values = calibrated(client, assay), assay.measure(assay.unknowns(3))
    bare = predict(client, calibration, spectra(assay, values))
    told = predict(client, calibration, spectra(assay, values, np.full((3, 2), 50.0)))
    np.testing.assert_array_equal(column(bare, "estimate"), column(told, "estimate"))


def test_background_samples_steady_a_lone_sample(client):
    assay = random_assay(7, analytes=1, interferents=2, scatter=False)
    known, backgrounds = assay.standards(5), assay.unknowns(4) * [0, 1, 1]
    both = np.vstack([known, backgrounds])
    roles = [None] * 5 + ["background"] * 4
    with_them = calibrate(client, spectra(assay, assay.measure(both), both, role=roles))
    assert with_them["analytes"][0]["standards"] == 5
    truth = assay.unknowns(1)
    sample = spectra(assay, assay.measure(truth))
    steadied = predict(client, with_them, sample)
    bare = predict(client, calibrated(client, assay), sample)
    assert_right(steadied, truth[:, 0])
    assert column(steadied, "standard_error") < 0.8 * column(bare, "standard_error")


@pytest.mark.parametrize("oddity", ["bright", "rough", "spiky", "empty"])
def test_one_odd_sample_does_not_spoil_its_batch(client, oddity):
    assay = random_assay(8, analytes=2, interferents=1)
    calibration, truth = calibrated(client, assay), assay.unknowns(7)
    values, rng = assay.measure(truth), np.random.default_rng(0)
    ex, em = assay.excitation_nm[:, None], assay.emission_nm
    values[0] += {
        "bright": 300 * gaussian(ex, 300, 15) * gaussian(em, 440, 30),
        "rough": 20 * np.sin(ex * em / 900),
        "spiky": 500.0 * (rng.random(values[0].shape) < 0.01),
        "empty": np.nan,
    }[oddity]
    prediction = predict(client, calibration, spectra(assay, values))
    assert_right({"results": prediction["results"][2:]}, truth[1:, :2], within=0.02)
    for result, true in zip(prediction["results"][:2], truth[0], strict=False):
        assert (
            result["verdict"] == "rejected"
            or abs(result["estimate"] - true) < 4 * result["standard_error"]
        )


def test_every_sample_may_have_an_interferent_of_its_own(client):
    assay = random_assay(9, analytes=1, interferents=0, scatter=False)
    calibration, truth, rng = calibrated(client, assay), assay.unknowns(14), assay.rng
    values = assay.measure(truth)
    for each in values:
        each += gaussian(
            assay.excitation_nm[:, None], rng.uniform(250, 330), rng.uniform(6, 12)
        ) * gaussian(assay.emission_nm, rng.uniform(330, 470), rng.uniform(8, 14))
    assert_right(predict(client, calibration, spectra(assay, values)), truth)


def test_saturated_cells_and_scatter_that_the_standards_lacked(client):
    assay = random_assay(10, analytes=2, interferents=1, scatter=False)
    calibration, truth = calibrated(client, assay), assay.unknowns(4)
    assay.scatter = ridges(assay.excitation_nm, assay.emission_nm, height=10, width=4)
    values = assay.measure(truth)
    values[0][assay.clean(truth)[0] > 0.85 * assay.clean(truth)[0].max()] = np.nan
    assert_right(predict(client, calibration, spectra(assay, values)), truth[:, :2])
    assert_right(predict(client, calibration, spectra(assay, values[:1])), truth[0, :2], within=0.1)


@pytest.mark.parametrize("way", ["excitation", "emission"])
@pytest.mark.parametrize("count", [1, 5])
def test_an_interferent_with_one_of_the_analytes_spectra_is_rejected(client, way, count):
    assay = random_assay(11, analytes=1, interferents=1)
    getattr(assay, way)[:, 1] = getattr(assay, way)[:, 0]
    values = assay.measure(assay.unknowns(count))
    for result in predict(client, calibrated(client, assay), spectra(assay, values))["results"]:
        assert (result["verdict"], result["concentration"]) == ("rejected", None)


def test_ignoring_an_interferent_on_request_does_not_give_a_good_looking_number(client):
    assay = random_assay(12, analytes=1, interferents=1)
    calibration = calibrated(client, assay, method={"name": "parafac", "interferents": 0})
    values = assay.measure(np.array([[0.5, 0.8]]))
    (result,) = predict(client, calibration, spectra(assay, values))["results"]
    assert result["verdict"] == "rejected"


def test_an_unconverged_fit_is_rejected(client):
    assay = random_assay(13, analytes=2, interferents=2)
    calibration = calibrated(client, assay, method={"name": "parafac", "max_iterations": 1})
    prediction = predict(client, calibration, spectra(assay, assay.measure(assay.unknowns(1))))
    assert all("not_converged" in codes(result["reasons"]) for result in prediction["results"])


def test_references_that_belong_to_no_component_reject_every_result(client):
    assay = random_assay(14, analytes=1, interferents=0)
    known = assay.standards(8)
    shuffled = known[[5, 0, 7, 2, 4, 1, 6, 3]]
    calibration = calibrate(
        client, spectra(assay, assay.measure(known), shuffled), method={"name": "parafac"}
    )
    assert "no_own_component" in codes(calibration["warnings"])
    (result,) = predict(client, calibration, spectra(assay, assay.measure(known[3:4])))["results"]
    assert result["verdict"] == "rejected"


@pytest.mark.parametrize(
    ("known", "method", "code"),
    [
        ([[1, 2], [2, 4], [3, 6]], {}, "proportional_analytes"),
        ([[1, 0], [2, 0], [3, 0]], {}, "constant_reference"),
        ([[1, 0], [0, 1], [1, 1]], {"components": 1}, "too_few_components"),
        ([[1, 0], [0, 1], [1, 1]], {"interferents": 20}, "too_many_components"),
    ],
)
def test_designs_that_cannot_work_are_refused(client, known, method, code):
    assay, known = random_assay(0, analytes=2, interferents=0), np.array(known, float)
    standards = spectra(assay, assay.measure(known), known)
    standards |= {"excitation_nm": standards["excitation_nm"][:15]}
    for sample in standards["samples"]:
        sample["values"] = sample["values"][:15]
    response = post_calibration(client, standards, method={"name": "parafac"} | method)
    assert (response.status_code, response.json()["code"]) == (422, code)


@pytest.mark.parametrize(("signal", "unit"), [(1e-12, 1e12), (1e12, 1e-12)])
def test_changing_the_units_changes_nothing_else(client, signal, unit):
    assay = random_assay(15, analytes=2, interferents=1, scatter=True)
    known = assay.standards(6)
    standards, unknowns = assay.measure(known), assay.measure(assay.unknowns(2))
    plain, scaled = (
        predict(
            client,
            calibrate(client, spectra(assay, standards * s, known * u)),
            spectra(assay, unknowns * s),
        )
        for s, u in ((1, 1), (signal, unit))
    )
    for field in ("estimate", "standard_error", "loq"):
        np.testing.assert_allclose(column(scaled, field), unit * column(plain, field), rtol=1e-4)


def test_a_sample_far_cleaner_than_the_standards_gets_no_spare_interferent(client):
    assay = random_assay(3, analytes=2, interferents=1, scatter=False)
    calibration, truth = calibrated(client, assay), assay.unknowns(1)
    prediction = predict(client, calibration, spectra(assay, assay.clean(truth)))
    assert_right(prediction, truth[:, :2])
    assert prediction["results"][0]["diagnostics"]["interferents"] == 1


def test_faint_analytes_are_resolved_on_a_strong_baseline(client):
    assay = random_assay(3, analytes=2, interferents=1, scatter=False)
    known, truth = assay.standards(6), assay.unknowns(3)
    standards = spectra(assay, 100 + assay.measure(known), known)
    calibration = calibrate(client, standards, method={"name": "parafac"})
    unknowns = spectra(assay, 100 + assay.measure(truth))
    assert_right(predict(client, calibration, unknowns), truth[:, :2])


def test_a_single_standard_that_is_a_mixture_cannot_calibrate(client):
    assay = random_assay(16, analytes=1, interferents=2, scatter=False)
    mixture = np.ones((1, 3))
    calibration = calibrate(client, spectra(assay, assay.measure(mixture), mixture))
    assert "standards_not_described" in codes(calibration["warnings"])
    (result,) = predict(client, calibration, spectra(assay, assay.measure(mixture)))["results"]
    assert result["verdict"] == "rejected"
