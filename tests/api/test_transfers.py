import numpy as np
import pytest

from app.solvers.simulation import swanrf_paper
from tests.harness.calls import get, listed, refused, unique
from tests.support.instruments import FRESH, PAIRED, STANDARDS, TEST, Lab
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    created,
    eems,
    post_transfer,
    predict,
    transfer,
    validate,
)

LAB = Lab()
SECOND = {"gain": 1.15, "ripple": 0.02, "shift_nm": 2}
PDS = {"name": "pds"}


def source_on(client, **options):
    return calibrate(client, LAB.measure(STANDARDS), **{"method": {"name": "pls"}} | options)


@pytest.fixture(scope="module")
def source(client):
    return source_on(client)


def rejected_share(prediction):
    return np.mean([result["verdict"] == "rejected" for result in prediction["results"]])


def assert_honest(client, version, source, instrument, *, within=1.6):
    found = validate(client, version, LAB.measure(TEST, **instrument))["analytes"]
    for seen, claimed, before in zip(found, version["analytes"], source["analytes"], strict=True):
        assert seen["rejected"] <= 5
        assert seen["coverage_percent"] >= 88
        assert seen["rmsep"] <= within * before["rmsecv"]
        assert 0.65 <= claimed["rmsecv"] / seen["rmsep"] <= 1.8


def test_a_transfer_is_a_new_version_that_records_its_source(api):
    source = source_on(api)
    spectra = LAB.measure(PAIRED, instrument=[instrument := unique()] * 20, **SECOND)
    url, key = f"/v1/calibrations/{source['name']}/transfers", {"Idempotency-Key": unique()}
    body = {"spectra": spectra, "approve": True}

    version, again = (created(api.post(url, json=body, headers=key)) for _ in range(2))

    assert version == again == get(api, f"/v1/calibrations/{source['name']}")
    assert version["version"] == 2
    assert version["transfer"]["source"] == {
        "id": source["id"],
        "name": source["name"],
        "version": 1,
    }
    assert get(api, f"/v1/calibrations/{source['id']}")["state"] == "retired"
    (item,) = listed(api, "calibrations", instrument=instrument, analyte="a", method="pls")
    assert item["transfer"] == version["transfer"]
    assert source["id"] in refused(api.post(url, json=body), 422, "already_transferred")


def test_a_name_of_its_own_keeps_both_instruments_in_use(client, source):
    version = transfer(client, source, LAB.measure(PAIRED, **SECOND), name=unique(), approve=True)
    assert (version["version"], version["state"]) == (1, "approved")
    assert get(client, f"/v1/calibrations/{source['name']}")["id"] == source["id"]

    url = f"/v1/calibrations/{version['name']}/predictions?wait=0"
    at_once = created(client.post(url, json={"spectra": LAB.measure(TEST[:2], **SECOND)}))
    assert column(at_once, "estimate") == pytest.approx(LAB.references[TEST[:2]].ravel(), abs=0.5)
    own = validate(client, version, LAB.measure(PAIRED, id=list("abcdefghijklmnopqrst"), **SECOND))
    assert "too_many_standards" in codes(own["reasons"])


@pytest.mark.parametrize("method", ["auto", "pds", "slope_bias"])
def test_the_new_instrument_is_served_and_the_others_are_rejected(client, source, method):
    version = transfer(client, source, LAB.measure(PAIRED, **SECOND), method={"name": method})
    assert_honest(client, version, source, SECOND)
    for other in ({}, SECOND | {"ripple": 0.03}):
        assert rejected_share(predict(client, version, LAB.measure(TEST[:30], **other))) >= 0.9


@pytest.mark.parametrize(
    "options",
    [{"preprocessing": [{"name": "detrend"}]}, {"method": {"name": "bagging_pls", "members": 20}}],
)
def test_other_regressions_transfer_too(client, options):
    source = source_on(client, **options)
    assert_honest(client, transfer(client, source, LAB.measure(PAIRED, **SECOND)), source, SECOND)


def test_pds_needs_no_references_and_takes_another_grid(client, source):
    coarse = SECOND | {"axis": np.linspace(1098, 2498, 42)}
    original = {"spectra": LAB.measure(FRESH[::-1], known=None)}
    spectra = LAB.measure(FRESH, known=None, **coarse)
    version = transfer(client, source, spectra, original=original, method=PDS)
    assert version["transfer"]["analytes"][0]["compared_with"] == "original_predictions"
    assert_honest(client, version, source, coarse, within=4)


@pytest.mark.parametrize(
    ("gain", "method", "slope"),
    [
        (1.25, {"name": "bias"}, 1),
        (1.25, {"name": "slope_bias"}, pytest.approx(0.8, abs=0.03)),
        (1, {"name": "slope_bias"}, 1),
    ],
)
def test_a_slope_is_corrected_only_where_it_is_asked_for_and_real(
    client, source, gain, method, slope
):
    version = transfer(client, source, LAB.measure(FRESH, gain=gain, ripple=0.02), method=method)
    assert version["transfer"]["analytes"][0]["slope"] == slope


def test_a_slope_can_be_forced(client, source):
    method = {"name": "slope_bias", "force_slope": True}
    version = transfer(client, source, LAB.measure(FRESH, ripple=0.02), method=method)
    assert 0 < abs(version["transfer"]["analytes"][0]["slope"] - 1) < 0.05


@pytest.mark.parametrize("method", ["bias", "slope_bias", "pds"])
def test_intervals_widen_beyond_transfer_samples_of_a_narrow_range(client, source, method):
    by_value = np.array(TEST)[np.argsort(LAB.references[TEST, 0])]
    low, rest = by_value[:15], by_value[15:]
    original = {"spectra": LAB.measure(low)}
    version = transfer(
        client, source, LAB.measure(low, **SECOND), original=original, method={"name": method}
    )
    assert "narrow_transfer_range" in codes(version["warnings"])
    found = validate(client, version, LAB.measure(rest, **SECOND))
    assert found["analytes"][0]["coverage_percent"] >= 90


def test_a_wrong_reference_among_the_transfer_samples_is_named(client, source):
    known = LAB.references[FRESH] + np.outer(np.arange(20) == 3, [5, 0])
    (warning,) = transfer(client, source, LAB.measure(FRESH, known=known, **SECOND))["warnings"]
    assert warning["code"] == "suspect_transfer_sample"
    assert f": 's{FRESH[3]}'." in warning["message"]


def test_reused_ids_are_not_taken_for_the_standards(client, source):
    spectra = LAB.measure(FRESH, id=[f"s{row}" for row in range(20)], **SECOND)
    assert transfer(client, source, spectra)["transfer"]["method"]["name"] == "slope_bias"
    refused(post_transfer(client, source, spectra, method=PDS), 422, "unpaired_samples")


def test_a_transfer_on_mislabelled_samples_delivers_nothing(client, source):
    spectra = LAB.measure(FRESH, known=None, id=[f"s{row}" for row in range(20)], **SECOND)
    version = transfer(client, source, spectra)
    assert "no_predictive_power" in codes(version["warnings"])
    assert rejected_share(predict(client, version, LAB.measure(TEST[:20], **SECOND))) == 1


def test_gaps_and_wild_spectra_are_judged_after_a_transfer(client, source):
    version = transfer(client, source, LAB.measure(PAIRED, **SECOND), method=PDS | {"window": 3})
    spectra = LAB.measure(TEST[:3], **SECOND)
    gappy, empty, wild = spectra["samples"]
    gappy["values"][50], empty["values"], wild["values"] = None, [None] * 120, [1e50] * 120
    found = predict(client, version, spectra)
    assert [each["verdict"] for each in found["results"][::2]] == ["warning", *["rejected"] * 2]
    assert column(found, "estimate")[:2] == pytest.approx(LAB.references[TEST[0]], abs=0.5)


@pytest.mark.parametrize(
    ("spectra", "options", "code", "named"),
    [
        (LAB.measure(PAIRED[:4]), {}, "too_few_transfer_samples", "4"),
        (LAB.measure(FRESH), {"method": PDS}, "unpaired_samples", "s60"),
        (
            LAB.measure(FRESH),
            {"original": {"spectra": LAB.measure(FRESH[1:])}},
            "unpaired_samples",
            "s60",
        ),
        (LAB.measure(FRESH, known=None), {}, "no_references", "'a'"),
        (LAB.measure(PAIRED, axis=LAB.axis[10:]), {}, "range_not_covered", "1100"),
        (LAB.measure(PAIRED), {"method": PDS | {"window": 4}}, "invalid_request", "odd"),
        (LAB.measure(PAIRED[:6]), {"method": PDS | {"components": 5}}, "too_many_components", "4"),
        (
            LAB.measure(PAIRED, gain=np.where(LAB.axis < 1800, np.nan, 1)),
            {},
            "unusable_transfer_sample",
            "s0",
        ),
    ],
)
def test_what_cannot_be_transferred_on_is_refused(client, source, spectra, options, code, named):
    assert named in refused(post_transfer(client, source, spectra, **options), 422, code)


def test_an_eem_calibration_is_refused_by_name(client):
    data = swanrf_paper(seed=0)
    spectra = eems(
        data.excitation_nm, data.emission_nm, data.values[:7], data.concentrations[:7, :3], "xyz"
    )
    source = calibrate(client, spectra, method={"name": "parafac", "components": 3})
    assert "'parafac'" in refused(post_transfer(client, source, spectra), 422, "not_transferable")
