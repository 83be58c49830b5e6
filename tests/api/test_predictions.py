import pytest

from tests.harness.calls import PLS, fitted, get, listed, refused, standards, unique, unknowns
from tests.support.payloads import calibrate, column, created, post_prediction, predict

ENOUGH_FOR_A_WORKER = 300


@pytest.fixture(scope="module")
def calibration(api):
    return fitted(api)


@pytest.mark.parametrize("count", [2, ENOUGH_FOR_A_WORKER])
def test_a_prediction_is_stored_as_it_was_answered(api, calibration, count):
    provenance = {
        "instrument": "NIR-2",
        "group": "batch 9",
        "role": "qc",
        "measured_at": "2026-03-01T10:00:00+02:00",
        "metadata": {"lot": ["\0", 7]},
    }
    spectra = unknowns(count)
    spectra["samples"][1] |= provenance

    response = post_prediction(api, {"id": calibration["name"]}, spectra)

    prediction = created(response)
    results = prediction["results"]
    assert prediction["calibration"] == {k: calibration[k] for k in ("id", "name", "version")}
    assert [r["sample_id"] for r in results] == [f"s{row // 2}" for row in range(2 * count)]
    assert results[2].items() >= provenance.items()
    assert results[0]["metadata"] is None
    assert get(api, response.headers["location"]) == prediction
    assert get(api, f"/v1/results/{results[3]['id']}") == results[3]
    assert get(api, f"/v1/jobs/{prediction['job_id']}")["status"] == "succeeded"
    del prediction["results"]
    assert listed(api, "predictions", calibration=calibration["id"])[0] == prediction


def test_a_worker_and_the_api_give_the_same_numbers(api, calibration):
    url = f"/v1/calibrations/{calibration['id']}/predictions?wait=0"
    quick = created(api.post(url, json={"spectra": unknowns(2)}))
    queued = api.post(url, json={"spectra": unknowns(ENOUGH_FOR_A_WORKER)})
    assert (queued.status_code, queued.json()["results"]) == (202, [])

    slow = get(api, queued.headers["location"], wait=60)

    for field in ("estimate", "standard_error"):
        assert column(slow, field)[:4] == pytest.approx(column(quick, field), rel=1e-9)


def test_a_prediction_can_be_made_again_from_its_dataset(api, calibration):
    first = predict(api, calibration, unknowns())

    second = predict(api, calibration, None, dataset_id=first["dataset_id"])

    assert column(second, "estimate").tolist() == column(first, "estimate").tolist()


def test_search(api):
    name, prefix = unique(), unique()
    versions = [fitted(api, name=name, approve=False) for _ in range(2)]
    old, new = (predict(api, each, unknowns(prefix=prefix))["results"] for each in versions)

    assert listed(api, "results", calibration=name) == (old + new)[::-1]
    assert listed(api, "results", calibration=versions[0]["id"]) == old[::-1]
    assert listed(api, "results", sample_id=f"{prefix}1", analyte="a") == [new[2], old[2]]
    assert listed(api, "results", calibration=name, verdict="rejected") == []
    assert listed(api, "results", calibration=unique()) == []


@pytest.mark.parametrize("count", [1, ENOUGH_FOR_A_WORKER])
def test_a_spike_uses_the_latest_result_from_the_same_calibration(api, calibration, count):
    def measure(with_calibration, row):
        spectra = unknowns(3)
        spectra["samples"] = [spectra["samples"][row] | {"id": parent}]
        return predict(api, with_calibration, spectra)["results"][0]

    parent, spiked = unique(), unknowns(count)
    spiked["samples"][0] |= {"concentrations": {}, "spike": {"of": parent, "added": {"a": 2.0}}}
    assert parent in refused(post_prediction(api, calibration, spiked), 422, "unknown_spike_parent")
    measure(calibration, 0)
    latest = measure(calibration, 1)
    measure(calibrate(api, standards(30), method=PLS), 2)

    result = predict(api, calibration, spiked)["results"][0]

    expected = 100 * (result["estimate"] - latest["estimate"]) / 2
    assert result["recovery"]["percent"] == pytest.approx(expected)


def test_spectra_that_do_not_suit_are_refused_before_anything_is_stored(api, calibration):
    spectra = unknowns(ENOUGH_FOR_A_WORKER)
    spectra["axis"] = [point + 500 for point in spectra["axis"]]
    before = listed(api, "datasets", limit=1), listed(api, "jobs", limit=1)

    refused(post_prediction(api, calibration, spectra), 422, "range_not_covered")

    assert (listed(api, "datasets", limit=1), listed(api, "jobs", limit=1)) == before
