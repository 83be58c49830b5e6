from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone
from urllib.parse import quote

import pytest

from tests.harness.calls import (
    PLS,
    fitted,
    get,
    listed,
    refused,
    standards,
    submit,
    unique,
    unknowns,
)
from tests.support.payloads import calibrate, created, post_calibration, post_prediction, predict


def states(client, name):
    return {each["version"]: each["state"] for each in listed(client, "calibrations", name=name)}


def change(client, calibration, action):
    return client.post(f"/v1/calibrations/{calibration['id']}/{action}")


def test_a_draft_predicts_by_id_and_not_by_name(api):
    name = unique()
    draft = created(api.post("/v1/calibrations", json={"name": name, "spectra": standards()}))

    by_name = post_prediction(api, {"id": name}, unknowns())

    assert (draft["version"], draft["state"]) == (1, "draft")
    assert f"{draft['id']}/approve" in refused(by_name, 409, "no_approved_version")
    assert {r["calibration_state"] for r in predict(api, draft, unknowns())["results"]} == {"draft"}


def test_approving_retires_the_version_before_which_can_come_back(api):
    name = unique()
    first, second = (calibrate(api, standards(count), name=name, method=PLS) for count in (40, 30))
    assert states(api, name) == {1: "retired", 2: "approved"}
    assert get(api, f"/v1/calibrations/{name}") == second
    refused(post_prediction(api, first, unknowns()), 409, "calibration_retired")

    again = change(api, first, "approve").json()

    changing = {"approved_at": None, "history": None}
    assert again | changing == first | changing
    assert change(api, first, "approve").json() == again
    assert states(api, name) == {1: "approved", 2: "retired"}
    assert predict(api, {"id": name}, unknowns())["calibration"]["version"] == 1

    assert change(api, first, "retire").json()["state"] == "retired"
    refused(api.get(f"/v1/calibrations/{name}"), 409, "no_approved_version")


def test_a_failed_version_leaves_the_approved_one_in_use(api):
    name = unique()
    good = fitted(api, name=name)

    response = post_calibration(api, standards(analytes=()), name=name)

    detail = refused(response, 422, "no_references")
    failed = get(api, response.headers["location"])
    job = get(api, f"/v1/jobs/{response.json()['job_id']}")
    assert (failed["status"], failed["error"]["detail"]) == ("failed", detail)
    assert (job["resource_id"], job["starts"]) == (failed["id"], 1)
    refused(change(api, failed, "approve"), 409, "calibration_not_fitted")
    refused(post_prediction(api, failed, unknowns()), 409, "calibration_not_fitted")
    assert get(api, f"/v1/calibrations/{name}") == good


def test_simultaneous_posts_and_approvals_leave_one_approved_version(api):
    name = unique()
    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(lambda _: fitted(api, name=name), range(8)))
        assert sorted(each["version"] for each in made) == list(range(1, 9))
        assert get(api, f"/v1/calibrations/{name}")["version"] == 8

        answers = list(threads.map(lambda each: change(api, each, "approve"), made))

    assert {answer.status_code for answer in answers} == {200}
    assert sorted(states(api, name).values()) == ["approved"] + ["retired"] * 7


def test_search(api):
    name, analyte, instrument = unique(), unique("analyte"), unique("instrument")
    other = fitted(api, name=name, approve=False)
    wanted = calibrate(
        api, standards(analytes=[analyte], instrument=[instrument] * 40), name=name, method=PLS
    )
    zone = timezone(timedelta(hours=-5))
    moment = datetime.fromisoformat(wanted["created_at"]).astimezone(zone).isoformat()

    def found(**filters):
        return [each["id"] for each in listed(api, "calibrations", name=name, **filters)]

    assert found(kind="spectrum", method="pls") == [wanted["id"], other["id"]]
    assert found(analyte=analyte) == found(instrument=instrument) == [wanted["id"]]
    assert found(state="approved") == found(created_after=moment) == [wanted["id"]]
    assert found(created_before=moment) == [other["id"]]
    assert found(kind="eem") == found(analyte=instrument) == found(status="failed") == []
    assert "standards" not in listed(api, "calibrations", name=name)[0]


def test_a_calibration_can_be_made_again_from_its_dataset(api):
    first = fitted(api)
    body = {"name": first["name"], "dataset_id": first["dataset_id"], "method": PLS}

    second = created(api.post("/v1/calibrations", json=body))

    assert second["dataset_id"] == first["dataset_id"]
    assert second["standards"] == first["standards"]


@pytest.mark.parametrize("name", ["a/b", "..", " a", "", "cal_" + "0" * 32, "a\nb"])
def test_a_name_that_could_not_be_looked_up_is_refused(client, name):
    response = post_calibration(client, standards(), name=name)

    assert "`name`" in refused(response, 422, "invalid_request")


def test_any_other_name_is_found_again(api):
    name = unique("Feuchte % 100 ?#&+ 水分 'x'")
    made = fitted(api, name=name)

    assert get(api, f"/v1/calibrations/{quote(name)}") == made


@pytest.mark.parametrize(
    ("body", "status", "code", "words"),
    [
        ({}, 422, "invalid_request", "exactly one"),
        ({"dataset_id": "x", "spectra": standards()}, 422, "invalid_request", "exactly one"),
        ({"dataset_id": "x"}, 404, "dataset_not_found", "'x'"),
        ({"dataset_id": "x", "approve": "no"}, 422, "invalid_request", "`approve`"),
        ({"dataset_id": "x", "method": {"name": "plsr"}}, 422, "invalid_request", "'pls'"),
        (
            {"dataset_id": "x", "method": {"name": "pls", "component": 3}},
            422,
            "invalid_request",
            "`method.component`",
        ),
    ],
)
def test_a_refused_request_leaves_no_version(client, body, status, code, words):
    name = unique()

    assert words in refused(
        client.post("/v1/calibrations", json=body | {"name": name}), status, code
    )
    assert states(client, name) == {}


def test_without_waiting_the_answer_is_202_and_a_get_can_wait(api):
    accepted = submit(api)

    finished = get(api, f"/v1/calibrations/{accepted['id']}", wait=60)

    assert (accepted["status"], accepted["analytes"]) == ("queued", [])
    assert (finished["status"], finished["progress"]) == ("succeeded", 1)
    assert [analyte["name"] for analyte in finished["analytes"]] == ["a", "b"]
