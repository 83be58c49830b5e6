"""What an auditor follows: history, reruns, replays, comparisons and exported versions."""

import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.calls import (
    PLS,
    fitted,
    get,
    listed,
    post,
    read_feed,
    refused,
    standards,
    unique,
    unknowns,
    with_role,
    with_samples,
)
from tests.support.payloads import calibrate, column, created, post_prediction, predict


def story(calibration):
    return [
        (e["action"].partition(".")[2], e["actor"], e["reason"]) for e in calibration["history"]
    ]


def test_a_roll_back_shows_who_did_what_and_why(api):
    name = unique()
    with with_role(api, "analyst", "analyst-1") as analyst:
        first = fitted(analyst, name=name, approve=False, reason="new product")
    post(api, f"/v1/calibrations/{first['id']}/approve", {"reason": "validated"})
    second = fitted(api, name=name)
    post(api, f"/v1/calibrations/{first['id']}/approve", {"reason": "version 2 drifts"})

    assert story(get(api, f"/v1/calibrations/{name}")) == [
        ("requested", "analyst-1", "new product"),
        ("succeeded", "analyst-1", None),
        ("approved", "admin", "validated"),
        ("retired", "admin", "Version 2 was approved in its place."),
        ("approved", "admin", "version 2 drifts"),
    ]
    assert story(get(api, f"/v1/calibrations/{second['id']}"))[-1][0] == "retired"


def test_a_refused_change_leaves_no_entry(api):
    latest = listed(api, "audit", limit=1)
    refused(api.post("/v1/deliveries/x/resend"), 404, "delivery_not_found")
    assert listed(api, "audit", limit=1) == latest


def test_a_rerun_supersedes_and_both_stay(api):
    calibration, (_, cursor) = fitted(api), read_feed(api)
    first = predict(api, calibration, unknowns())
    rerun = {"prediction_id": first["id"], "reason": "wrong dilution"}
    diluted = with_samples(unknowns(1), {"dilution": 2})
    second, third = (predict(api, calibration, diluted, supersedes=rerun) for _ in range(2))
    old, new, newest = (run["results"][0] for run in (first, second, third))

    assert new["supersedes"].items() >= {"result_id": old["id"], "reason": "wrong dilution"}.items()
    assert newest["supersedes"]["result_id"] == new["id"]
    assert get(api, f"/v1/results/{old['id']}") == old | {"superseded_by": new["id"]}
    current = [r["id"] for r in read_feed(api, cursor)[0] if not r["superseded_by"]]
    assert current == [r["id"] for r in first["results"][2:] + third["results"]]
    others = post_prediction(api, calibration, unknowns(prefix="other"), supersedes=rerun)
    refused(others, 422, "nothing_to_supersede")
    by_draft = post_prediction(api, fitted(api, approve=False), diluted, supersedes=rerun)
    refused(by_draft, 409, "draft_cannot_supersede")


@pytest.mark.parametrize("database", ["sqlite"])
def test_a_replay_agrees_until_the_stored_model_is_altered(service):
    client = service.serve().client
    used, other = fitted(client), fitted(client, method=PLS | {"components": 1})
    result = predict(client, used, unknowns())["results"][0]
    post(client, f"/v1/calibrations/{used['id']}/retire")
    replay = post(client, f"/v1/results/{result['id']}/replay", status=201)
    assert (replay["agrees"], replay["recomputed"]["estimate"]) == (
        True,
        pytest.approx(result["estimate"]),
    )

    with sqlite3.connect(service.folder / "assayd-data" / "assayd.db") as database:
        model = "model_document, model_arrays"
        swap = (
            f"UPDATE calibrations SET ({model}) = (SELECT {model} FROM calibrations WHERE id = ?)"
        )
        database.execute(swap, [other["id"]])
    database.close()

    replay = post(client, f"/v1/results/{result['id']}/replay", status=201)
    assert (replay["agrees"], replay["differences"][0]) == (False, "estimate")
    assert len(read_feed(client)[0]) == 4


def test_two_versions_are_compared(client):
    name = unique()
    first = fitted(client, name=name)
    fewer = with_samples(standards(38), {"concentrations": {"a": 0.5}}, {"id": "new"})
    calibrate(client, fewer, name=name, method=PLS | {"components": 4})

    found = get(client, f"/v1/calibrations/{name}/comparison", other=first["id"])

    differences = {each["field"]: (each["this"], each["other"]) for each in found["differences"]}
    assert differences["method.components"] == (4, 10)
    assert differences["analytes.a.rmsecv"][1] == first["analytes"][0]["rmsecv"]
    assert "method.name" not in differences
    assert found["standards"] == {
        "added": ["new"],
        "removed": ["s1", "s38", "s39"],
        "changed": ["s0"],
    }


@pytest.fixture(scope="module")
def exported(client):
    original = fitted(client, qc={"recovery_percent": [90, 110]}, preprocessing=[{"name": "msc"}])
    return original, client.get(f"/v1/calibrations/{original['name']}/export").content


def test_an_exported_version_predicts_identically_elsewhere(client, api, exported):
    original, file = exported
    imported = created(api.post(f"/v1/calibrations/import?name={unique()}", files={"file": file}))

    assert (imported["state"], imported["version"]) == ("draft", 1)
    assert original["id"] in imported["history"][0]["reason"]
    assert all(
        imported[field] == original[field] for field in ("analytes", "standards", "qc", "method")
    )
    here, there = predict(client, original, unknowns(20)), predict(api, imported, unknowns(20))
    for field in ("estimate", "interval"):
        assert column(here, field).tolist() == column(there, field).tolist()


@given(st.data())
def test_a_damaged_export_is_refused_or_unharmed(client, exported, data):
    original, file = exported
    at = data.draw(st.integers(0, len(file) - 1) | st.integers(len(file) - 300, len(file) - 1))
    damaged = file[:at] + data.draw(
        st.sampled_from([b"", bytes([file[at] ^ 0x55]) + file[at + 1 :]])
    )

    response = client.post(f"/v1/calibrations/import?name={unique()}", content=damaged)

    if response.status_code == 201:
        runs = (predict(client, each, unknowns()) for each in (original, response.json()))
        assert len({tuple(column(run, "estimate")) for run in runs}) == 1
    else:
        assert response.json()["code"] in ("not_an_export", "archive_too_large")
