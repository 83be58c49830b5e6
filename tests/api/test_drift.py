import pytest

from app.analysis.drift import signals
from tests.harness.calls import fitted, get, post, refused, unique, unknowns
from tests.harness.receiver import receiver
from tests.harness.service import eventually
from tests.support.payloads import predict


@pytest.mark.parametrize(
    ("z", "expected"),
    [
        ([2.9], []),
        ([-3.1], ["past_action_limit"]),
        ([2.1, 0, 2.1], ["two_of_three_past_warning"]),
        ([2.1, 0, 0, 2.1], []),
        ([-2.1, 2.1], []),
        ([-0.1] * 8, []),
        ([1] + [-0.1] * 9, ["nine_on_one_side"]),
    ],
)
def test_the_rules_of_the_chart(z, expected):
    assert signals(z) == expected


def test_late_references_give_recoveries_a_chart_and_one_alarm(api):
    name = unique()
    run = predict(api, fitted(api, name=name, units={"a": "g/L"}), unknowns(6))
    found = [result for result in run["results"] if result["analyte"] == "a"]

    def attach(result, errors_off, **more):
        value = 1000 * (result["estimate"] + errors_off * result["standard_error"])
        samples = [{"id": result["sample_id"], "concentrations": {"a": value}}]
        return post(
            api,
            f"/v1/calibrations/{name}/references",
            {"samples": samples, "units": {"a": "mg/L"}} | more,
        )

    with receiver(api, calibrations=[name], events=["calibration.drift"]) as lims:
        assert not any(attach(result, (-1) ** i)["alarms"] for i, result in enumerate(found[:4]))
        (alarm,) = attach(found[5], 6)["alarms"]
        assert attach(found[4], 0)["alarms"] == []
        (message,) = eventually(lambda: lims.messages).values()

    assert (message["type"], message["data"]) == ("calibration.drift", alarm)
    (chart,) = get(api, f"/v1/calibrations/{name}/control-charts")["charts"]
    assert [point["z"] for point in chart["points"]] == pytest.approx(
        [-1, 1, -1, 1, 0, -6], rel=0.15, abs=1e-6
    )
    assert not chart["in_control"]

    attach(found[5], 0, reason="typing error")
    assert get(api, f"/v1/calibrations/{name}/control-charts")["charts"][0]["in_control"]
    stored = get(api, f"/v1/results/{found[5]['id']}")
    assert stored["reference"]["recovery_percent"] == pytest.approx(100)
    assert stored | {"reference": None} == found[5]


def test_references_are_attached_all_or_none(client):
    calibration = fitted(client)
    predict(client, calibration, unknowns())
    samples = [{"id": each, "concentrations": {"a": 1}} for each in ("s0", "S1")]
    url = f"/v1/calibrations/{calibration['id']}"

    assert "'S1'" in refused(
        client.post(f"{url}/references", json={"samples": samples}), 422, "unmatched_references"
    )
    assert get(client, f"{url}/control-charts")["charts"] == []


def test_references_by_name_pass_over_a_trial_on_a_draft(client):
    name = unique()
    delivered, _ = (
        predict(client, fitted(client, name=name, approve=a), unknowns(1)) for a in (True, False)
    )
    url, body = (
        f"/v1/calibrations/{name}/references",
        {"samples": [{"id": "s0", "concentrations": {"a": 3}}]},
    )

    assert post(client, url, body)["attached"][0]["result_id"] == delivered["results"][0]["id"]
    refused(client.post(url, json=body | {"units": {"A": "mg/L"}}), 422, "unknown_analyte")
