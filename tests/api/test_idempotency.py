import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.harness.calls import fitted, get, listed, refused, standards, unique, unknowns
from tests.support.payloads import created


def post(client, url, body, key):
    return client.post(url, json=body, headers={"Idempotency-Key": key})


def test_a_repeat_is_recognised_however_it_is_spelt(api):
    key, spectra = unique(), unknowns()
    first = created(post(api, "/v1/datasets", spectra, key))
    respelt = json.dumps(spectra, indent=1).replace("1100.0", "11e2")
    reordered = json.loads(respelt, object_pairs_hook=lambda pairs: dict(pairs[::-1]))

    for body in (respelt, json.dumps(reordered)):
        again = api.post("/v1/datasets", content=body, headers={"Idempotency-Key": key})
        assert created(again) == first
    assert created(post(api, "/v1/datasets", spectra, unique()))["id"] != first["id"]


@pytest.mark.parametrize(
    "change",
    [
        lambda body: body.update(approve=True),
        lambda body: body.update(name=unique()),
        lambda body: body.update(method={"name": "pls"}),
        lambda body: body["spectra"]["samples"][5].update(dilution=2),
        lambda body: body["spectra"]["samples"][5]["values"].reverse(),
    ],
)
def test_other_content_under_the_same_key_is_refused(client, change):
    key, body = unique(), {"name": unique(), "spectra": standards()}
    first = created(post(client, "/v1/calibrations", body, key))

    change(body)

    response = post(client, "/v1/calibrations", body, key)
    assert first["id"] in refused(response, 422, "idempotency_key_reused")


def test_simultaneous_repeats_make_one_version(api):
    key, body = unique(), {"name": unique(), "spectra": standards()}

    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(lambda _: post(api, "/v1/calibrations", body, key), range(8)))

    assert len({created(each)["id"] for each in made}) == 1
    assert [each["version"] for each in listed(api, "calibrations", name=body["name"])] == [1]


def test_a_repeated_prediction_outlives_its_calibration(api):
    key, body, calibration = unique(), {"spectra": unknowns()}, fitted(api)
    url = f"/v1/calibrations/{calibration['name']}/predictions"
    first = created(post(api, url, body, key))

    assert post(api, f"/v1/calibrations/{calibration['id']}/retire", None, key).status_code == 200

    assert created(post(api, url, body, key)) == first
    assert len(listed(api, "predictions", calibration=calibration["name"])) == 1


def test_a_repeated_approval_does_not_undo_a_later_one(api):
    key, first = unique(), fitted(api, approve=False)
    url = f"/v1/calibrations/{first['id']}/approve"
    assert post(api, url, None, key).json()["state"] == "approved"
    second = fitted(api, name=first["name"])

    assert post(api, url, None, key).json()["state"] == "retired"
    assert get(api, f"/v1/calibrations/{first['name']}") == second


def test_a_refusal_does_not_use_up_the_key(client):
    key, name = unique(), unique()
    missing = post(client, "/v1/calibrations", {"name": name, "dataset_id": "x"}, key)
    refused(missing, 404, "dataset_not_found")

    mended = post(client, "/v1/calibrations", {"name": name, "spectra": standards()}, key)

    assert created(mended)["version"] == 1


def test_a_removal_can_be_repeated(api, tmp_path):
    body = {"name": unique(), "target": {"kind": "folder", "path": str(tmp_path)}, "paused": True}
    url = f"/v1/destinations/{created(post(api, '/v1/destinations', body, unique()))['id']}"
    headers = {"Idempotency-Key": unique()}

    first, again = (api.delete(url, headers=headers) for _ in range(2))

    assert (again.status_code, again.json()) == (200, first.json())
    refused(api.delete(url), 404, "destination_not_found")


def test_simultaneous_repeats_make_one_prediction(api):
    key, body, calibration = unique(), {"spectra": unknowns(200)}, fitted(api)
    url = f"/v1/calibrations/{calibration['id']}/predictions"

    with ThreadPoolExecutor(4) as threads:
        made = list(threads.map(lambda _: created(post(api, url, body, key)), range(4)))

    assert all(each == made[0] for each in made)
    assert len(listed(api, "results", calibration=calibration["id"], limit=1000)) == 400


@pytest.mark.parametrize("key", ["k" * 201, ""], ids=["too long", "empty"])
def test_an_unusable_key_is_named(client, key):
    response = post(client, "/v1/datasets", unknowns(), key)

    assert "Idempotency-Key" in refused(response, 422, "invalid_request")
