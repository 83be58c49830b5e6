import pytest

from tests.harness.calls import (
    fitted,
    get,
    listed,
    post,
    read_feed,
    refused,
    unique,
    unknowns,
    with_samples,
)
from tests.support.payloads import codes, post_calibration, predict

TRUE = unknowns(1)["samples"][0]["concentrations"]


def off_by(factor):
    return {"role": "qc", "concentrations": {"a": TRUE["a"] * factor}}


def fed(client, cursor):
    return [result["id"] for result in read_feed(client, cursor)[0]]


@pytest.mark.parametrize("count", [3, 260], ids=["at once", "by a worker"])
def test_a_failed_check_holds_the_run_until_it_is_released(api, count):
    calibration, (_, cursor) = fitted(api), read_feed(api)
    run = predict(api, calibration, with_samples(unknowns(count), off_by(2)))
    release = f"/v1/predictions/{run['id']}/release"

    assert (run["delivery"], run["qc"]["passed"], fed(api, cursor)) == ("held", False, [])
    assert all(
        r["held"] and r["verdict"] != "ok" and "qc_failed" in codes(r["reasons"])
        for r in run["results"]
    )
    assert listed(api, "predictions", delivery="held")[0]["id"] == run["id"]
    assert "`reason`" in refused(api.post(release, json={"reason": " "}), 422, "invalid_request")

    released = post(api, release, {"reason": "The QC vial had expired."})

    assert (
        released["release"].items()
        >= {"actor": "admin", "reason": "The QC vial had expired."}.items()
    )
    assert read_feed(api, cursor)[0][:4] == [r | {"held": False} for r in run["results"][:4]]
    refused(api.post(release, json={"reason": "again"}), 409, "not_held")
    assert fed(api, cursor) == [result["id"] for result in run["results"]]


@pytest.mark.parametrize(
    ("control", "rules", "passes"),
    [
        (off_by(1.1), {}, True),
        (off_by(1.1), {"recovery_percent": [95, 105]}, False),
        (off_by(1.1), {"analytes": {"a": {"recovery_percent": [95, 105]}}}, False),
        (off_by(1.1), {"analytes": {"b": {"recovery_percent": [95, 105]}}}, True),
        ({"role": "qc", "concentrations": {"A": 1}}, {}, False),
        ({"role": "qc", "values": [9.0, -9.0] * 15}, {}, False),
        ({"role": "qc", "concentrations": {"a": TRUE["a"], "B": 1}}, {}, False),
        ({"role": "qc", "concentrations": TRUE | {"for another": 1}}, {}, True),
        ({"spike": {"of": "s1", "added": {"A": 1}}}, {}, False),
        ({"role": "qc_blank"}, {}, False),
        ({"role": "qc_blank"}, {"analytes": {name: {"blank_limit": 1e3} for name in "ab"}}, True),
        ({"spike": {"of": "s1", "added": {"a": 1e3}}}, {}, False),
    ],
)
def test_each_kind_of_control_is_checked_by_its_rule(client, control, rules, passes):
    run = predict(client, fitted(client, qc=rules), with_samples(unknowns(), control))
    assert (run["qc"]["passed"], run["delivery"]) == (passes, "deliverable" if passes else "held")


def test_a_run_without_controls_has_no_checks(client):
    assert predict(client, fitted(client), unknowns())["qc"] is None


def test_rules_change_with_a_record_and_pass_to_the_next_version(client):
    name, tight = unique(), {"recovery_percent": [95, 105]}
    first = fitted(client, name=name)
    before = predict(client, first, with_samples(unknowns(), off_by(1.1)))

    changed = post(client, f"/v1/calibrations/{first['id']}/qc", {"qc": tight, "reason": "SOP 4"})

    entry = changed["history"][-1]
    assert (entry["reason"], entry["details"]["before"]) == ("SOP 4", first["qc"])
    assert fitted(client, name=name)["qc"] == changed["qc"] == first["qc"] | tight
    assert post(client, f"/v1/results/{before['results'][0]['id']}/replay", status=201)["agrees"]


def test_a_rule_for_a_misspelt_analyte_is_refused(client):
    response = post_calibration(client, unknowns(20), qc={"analytes": {"A": {"blank_limit": 1}}})
    assert "'A'" in refused(response, 422, "unknown_analyte")


def test_a_run_of_a_retired_version_is_not_released(client):
    calibration = fitted(client)
    run = predict(client, calibration, with_samples(unknowns(), off_by(2)))
    post(client, f"/v1/calibrations/{calibration['id']}/retire")

    response = client.post(f"/v1/predictions/{run['id']}/release", json={"reason": "fine"})

    refused(response, 409, "calibration_retired")
    assert get(client, f"/v1/predictions/{run['id']}")["delivery"] == "held"
