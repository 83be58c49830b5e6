"""Recoveries, dilution, limits and the reported text, on spectra with all but no noise."""

import numpy as np
import pytest

from app.analysis.rounding import rounded_text
from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, eems, post_prediction, predict

ASSAY = random_assay(0, analytes=1, interferents=0, scatter=False, shot_noise=False)
ASSAY.noise = 2e-3


def spectra(amounts, known=None, **fields):
    values = ASSAY.measure(np.array(amounts, float)[:, None])
    return eems(ASSAY.excitation_nm, ASSAY.emission_nm, values, known, ["lignan"], **fields)


@pytest.fixture(scope="module")
def calibration(client):
    levels = np.array([5.0, 20, 50, 100, 160])
    return calibrate(client, spectra(levels, levels) | {"units": {"lignan": "ng/mL"}})


def test_the_papers_nominal_recoveries_and_their_summary(client, calibration):
    found = [64.2, 97.4, 126.2, 155.0, 81.5, 94.7, 124.1]
    nominal = np.array([62.4, 93.6, 124.8, 156.0, 78.0, 93.6, 124.8])
    prediction = predict(client, calibration, spectra(found, nominal))
    recovery, (summary,) = prediction["results"][0]["recovery"], prediction["summary"]
    assert (recovery["kind"], round(recovery["percent"], 1)) == ("nominal", 102.9)
    assert summary["n"] == 7
    assert summary["mean_recovery_percent"] == pytest.approx(101.8, abs=0.05)
    assert summary["sd_recovery_percent"] == pytest.approx(2.1, abs=0.05)
    assert summary["rmsep"] == pytest.approx(2.223, abs=0.002)
    assert summary["rep_percent"] == pytest.approx(100 * 2.223 / 67, abs=0.01)
    assert summary["ellipse"]["f"] == pytest.approx(6.577, abs=0.02)
    assert not summary["ellipse"]["contains_ideal"]


@pytest.mark.parametrize("same_request", [True, False])
def test_the_papers_spike_recovery(client, calibration, same_request):
    spike = {"of": f"bark{same_request}0", "added": {"lignan": 27.0}}
    unspiked, spiked = spectra([9.0], prefix=f"bark{same_request}"), spectra([34.8], spike=[spike])
    if same_request:
        spiked["samples"] += unspiked["samples"]
    else:
        predict(client, calibration, unspiked)
    recovery = predict(client, calibration, spiked)["results"][0]["recovery"]
    assert (recovery["kind"], round(recovery["percent"], 1)) == ("spike", 95.6)


def test_the_volume_of_a_spike_and_a_dilution_are_allowed_for(client, calibration):
    spike = {"of": "s0", "added": {"lignan": 100}, "sample_fraction": 0.9}
    request = spectra([50, (0.9 * 50 + 100) / 5], spike=[None, spike], dilution=[None, 5])
    recovery = predict(client, calibration, request)["results"][1]["recovery"]
    assert recovery["percent"] == pytest.approx(100, abs=0.05)


def test_a_spike_of_an_unknown_sample_is_refused(client, calibration):
    request = spectra([30], spike=[{"of": "nobody", "added": {"lignan": 1}}])
    assert post_prediction(client, calibration, request).json()["code"] == "unknown_spike_parent"


def test_dilution_scales_the_value_the_interval_and_the_limits(client, calibration):
    request = spectra([40])
    (plain,) = predict(client, calibration, request)["results"]
    request["samples"][0]["dilution"] = 100
    (diluted,) = predict(client, calibration, request)["results"]
    for field in ("concentration", "standard_error", "interval", "lod", "loq"):
        np.testing.assert_allclose(diluted[field], 100 * np.array(plain[field]))
    assert diluted["qualifier"] == "="


def test_diluted_standards_refer_to_the_undiluted_solution(client):
    calibration = calibrate(client, spectra([10, 50], np.array([100.0, 100]), dilution=[10, 2]))
    (result,) = predict(client, calibration, spectra([30]))["results"]
    assert result["estimate"] == pytest.approx(30, rel=1e-3)


def test_qualifiers_from_a_blank_to_beyond_the_range(client, calibration):
    (probe,) = predict(client, calibration, spectra([0]))["results"]
    amounts = [0, 0.7 * probe["loq"], 2, 50, 300]
    results = predict(client, calibration, spectra(amounts, np.array(amounts)))["results"]
    assert [r["qualifier"] for r in results] == ["<LOD", "<LOQ", "<range", "=", ">range"]
    assert [r["concentration"] is None for r in results] == [True, True, False, False, False]
    assert [r["reported"][0] == "<" for r in results] == [True, True, False, False, False]
    assert [r["verdict"] for r in results] == ["ok", "ok", "warning", "ok", "warning"]
    assert [r["detected"] for r in results[1:]] == [True] * 4
    assert results[0]["recovery"] is None
    assert results[0]["estimate"] != 0


def test_a_clearly_negative_estimate_is_rejected_and_kept(client, calibration):
    (result,) = predict(client, calibration, spectra([-5], np.array([1.0])))["results"]
    assert "negative_estimate" in codes(result["reasons"])
    assert (result["reported"], result["recovery"]) == (None, None)
    assert result["estimate"] == pytest.approx(-5, rel=1e-3)


def test_a_misspelt_analyte_is_pointed_out(client, calibration):
    request = spectra([50])
    request["samples"][0]["concentrations"] = {"lignin": 50}
    assert "'lignin'" in " ".join(predict(client, calibration, request)["notes"])


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (64.23, 1.1, "64.2"),
        (64_230, 1100, "64200"),
        (2.6412e-6, 3e-8, "0.000002641"),
        (-0.001, 1, "0.0"),
    ],
)
def test_text_is_rounded_to_the_uncertainty(value, error, text):
    assert rounded_text(value, error) == text
