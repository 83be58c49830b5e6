import pytest

from app.schemas.resources import Prediction
from tests.harness.calls import (
    BY_A_WORKER,
    PLS,
    fitted,
    get,
    listed,
    post,
    predict_by_a_worker,
    refused,
    standards,
    unique,
    unknowns,
    with_samples,
)
from tests.support.payloads import calibrate, column, created, post_prediction, predict, validate

WAYS = pytest.mark.parametrize(("ask", "count"), [(predict, 2), (predict_by_a_worker, BY_A_WORKER)])


@pytest.fixture(scope="module")
def calibration(api):
    return fitted(api)


@WAYS
def test_a_prediction_is_stored_as_it_was_answered(api, calibration, ask, count):
    provenance = {
        "instrument": "NIR-2",
        "group": "batch 9",
        "role": "qc",
        "measured_at": "2026-03-01T10:00:00+02:00",
        "metadata": {"lot": ["\0", 7]},
    }
    spectra = unknowns(count)
    spectra["samples"][1] |= provenance

    prediction = ask(api, {"id": calibration["name"]}, spectra)

    results = prediction["results"]
    assert prediction["calibration"] == {k: calibration[k] for k in ("id", "name", "version")}
    assert [r["sample_id"] for r in results] == [f"s{row // 2}" for row in range(2 * count)]
    assert results[2].items() >= provenance.items()
    assert results[0]["metadata"] is None
    assert get(api, f"/v1/predictions/{prediction['id']}") == prediction
    assert Prediction(**prediction).model_dump(mode="json") == prediction
    assert get(api, f"/v1/results/{results[3]['id']}") == results[3]
    assert get(api, f"/v1/jobs/{prediction['job_id']}")["status"] == "succeeded"
    del prediction["results"]
    assert listed(api, "predictions", calibration=calibration["id"])[0] == prediction


def test_a_worker_and_the_api_give_the_same_numbers(api, calibration):
    spectra = unknowns(BY_A_WORKER)
    response = post_prediction(api, calibration, spectra)
    quick, slow = created(response), predict_by_a_worker(api, calibration, spectra)

    assert get(api, response.headers["location"]) == quick
    for field in ("estimate", "standard_error"):
        assert column(slow, field) == pytest.approx(column(quick, field), rel=1e-9)


@pytest.mark.parametrize("database", ["sqlite"])
def test_only_work_that_is_small_beside_the_wait_is_done_without_a_worker(service):
    with service.work():
        client = service.serve(workers=0).client
        url = f"/v1/calibrations/{fitted(client)['id']}/predictions"
    with_gaps = unknowns(BY_A_WORKER)
    for sample in with_gaps["samples"]:
        sample["values"][7] = None

    post(client, f"{url}?wait=0", {"spectra": unknowns(2)}, 201)
    post(client, f"{url}?wait=0.3", {"spectra": unknowns(BY_A_WORKER)}, 201)
    post(client, f"{url}?wait=0.3", {"spectra": with_gaps}, 202)


def test_a_prediction_can_be_made_again_from_its_dataset(api, calibration):
    first = predict(api, calibration, unknowns())

    second = predict(api, calibration, None, dataset_id=first["dataset_id"])

    assert column(second, "estimate").tolist() == column(first, "estimate").tolist()


def test_an_analyte_is_known_in_any_case(client):
    def run(name):
        spectra = unknowns(3) | {"units": {name: "g/L"}}
        first, second, third = spectra["samples"]
        for sample in (first, second):
            sample |= {"role": "qc", "concentrations": {name: sample["concentrations"]["a"] / 1000}}
        third |= {"concentrations": {}, "spike": {"of": "s0", "added": {name: 0.002}}}
        found, validated = (ask(client, calibration, spectra) for ask in (predict, validate))
        return found["summary"], found["qc"], found["notes"], validated["analytes"]

    calibration = fitted(client, units={"a": "mg/L"})
    twice = with_samples(unknowns(), {"concentrations": {"a": 1, "A": 2}})

    assert run("A ") == (clean := run("a"))
    assert clean[0][0]["n"] == 3
    refused(post_prediction(client, calibration, twice), 422, "ambiguous_analyte")


def test_search(api):
    name, prefix = unique(), unique()
    versions = [fitted(api, name=name, approve=False) for _ in range(2)]
    old, new = (predict(api, each, unknowns(prefix=prefix))["results"] for each in versions)

    assert listed(api, "results", calibration=name) == (old + new)[::-1]
    assert listed(api, "results", calibration=versions[0]["id"]) == old[::-1]
    assert listed(api, "results", sample_id=f"{prefix}1", analyte="a") == [new[2], old[2]]
    assert listed(api, "results", calibration=name, verdict="rejected") == []
    assert listed(api, "results", calibration=unique()) == []


@pytest.mark.parametrize("earlier_runs", [0, 2])
def test_search_by_date(api, earlier_runs):
    def found(**params):
        return listed(api, "results", calibration=calibration["name"], **params)

    calibration = fitted(api)
    for _ in range(earlier_runs):  # many results are searched in another way
        predict(api, calibration, unknowns(300))
    old, middle, new = (predict(api, calibration, unknowns())["results"] for _ in range(3))
    start, end = middle[0]["created_at"], new[0]["created_at"]

    assert found(created_after=start) == (middle + new)[::-1]
    assert found(created_after=start, created_before=end) == middle[::-1]
    assert found(created_before=start, limit=4) == old[::-1]
    assert found(created_after="2999-01-01") == []
    assert listed(api, "results", created_after=start) == (middle + new)[::-1]
    first = get(api, "/v1/results", calibration=calibration["name"], created_after=start, limit=3)
    rest = found(created_after=start, cursor=first["next_cursor"])
    assert first["items"] + rest == (middle + new)[::-1]


@WAYS
def test_a_spike_uses_the_latest_result_from_the_same_calibration(api, calibration, ask, count):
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

    result = ask(api, calibration, spiked)["results"][0]

    expected = 100 * (result["estimate"] - latest["estimate"]) / 2
    assert result["recovery"]["percent"] == pytest.approx(expected)


def test_spectra_that_do_not_suit_are_refused_before_anything_is_stored(api, calibration):
    url = f"/v1/calibrations/{calibration['id']}/predictions?wait=0"
    spectra = unknowns(BY_A_WORKER)
    spectra["axis"] = [point + 500 for point in spectra["axis"]]
    before = listed(api, "datasets", limit=1), listed(api, "jobs", limit=1)

    refused(api.post(url, json={"spectra": spectra}), 422, "range_not_covered")

    assert (listed(api, "datasets", limit=1), listed(api, "jobs", limit=1)) == before
