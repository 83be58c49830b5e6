import threading
from datetime import datetime

import pytest

from tests.harness.calls import fitted, get, listed, post, unique, unknowns, with_samples
from tests.harness.receiver import receiver
from tests.harness.service import eventually
from tests.support.payloads import predict

NONSENSE = {"values": [9.0, -9.0] * 15}


def attempted(client, lims, count=1):
    def latest():
        found = listed(client, "deliveries", destination_id=lims.destination["id"])
        return found and len(found[0]["attempts"]) >= count and found[0]

    return eventually(latest)


def test_results_arrive_signed_and_mapped_and_no_doubtful_one_as_a_value(api):
    name = unique()
    draft, approved = (fitted(api, name=name, units={"a": "g/L"}, approve=a) for a in (False, True))
    mapping = {"a": {"keyword": "Alpha", "unit": "mg/L"}, "b": {"unit": "mg/L"}}
    with receiver(api, calibrations=[name], analytes=mapping) as lims:
        predict(api, draft, unknowns())
        predict(api, fitted(api), unknowns())
        run = predict(api, approved, with_samples(unknowns(), {}, NONSENSE))
        delivery = attempted(api, lims)
        assert get(api, f"/v1/destinations/{lims.destination['id']}")["secret"] is None

    (good, bad), sent = lims.results(), run["results"][0]
    assert list(lims.messages) == [delivery["id"]]
    assert (good["id"], good["analyte"], good["unit"]) == (sent["id"], "Alpha", "mg/L")
    assert good["interval"] == pytest.approx([1000 * end for end in sent["interval"]])
    assert float(good["reported"]) == pytest.approx(1000 * float(sent["reported"]))
    assert (bad["verdict"], bad["estimate"], bad["interval"], bad["reported"]) == (
        "rejected",
        None,
        None,
        None,
    )
    assert [
        (each["analyte"], "not stated" in each["reason"]) for each in delivery["held_back"]
    ] == [("b", True)] * 2


def test_a_redirect_is_not_followed_and_the_retry_keeps_its_id(api):
    calibration = fitted(api)
    with receiver(api, calibrations=[calibration["name"]]) as lims:
        lims.answer = iter([(307, {"Location": lims.url + "/moved"}), (200, {})]).__next__
        predict(api, calibration, unknowns())
        delivery = attempted(api, lims, 2)

    assert [each["outcome"] for each in delivery["attempts"]] == ["HTTP 307", "HTTP 200"]
    assert (delivery["status"], lims.calls) == ("delivered", [("/hook", delivery["id"])] * 2)


def test_retry_after_is_respected_and_a_resend_does_not_wait_for_it(client):
    calibration = fitted(client)
    with receiver(client, calibrations=[calibration["name"]]) as lims:
        lims.answer = iter([(429, {"Retry-After": "900"}), (200, {})]).__next__
        predict(client, calibration, unknowns())
        waiting = attempted(client, lims)
        post(client, f"/v1/deliveries/{waiting['id']}/resend")
        assert attempted(client, lims, 2)["status"] == "delivered"

    tried, due = map(
        datetime.fromisoformat, (waiting["attempts"][0]["at"], waiting["next_attempt_at"])
    )
    assert (due - tried).total_seconds() == pytest.approx(900, abs=5)


def test_gone_pauses_the_destination_and_nothing_is_lost_meanwhile(client):
    calibration = fitted(client)
    with receiver(client, calibrations=[calibration["name"]]) as lims:
        url = f"/v1/destinations/{lims.destination['id']}"
        lims.answer = lambda: (410, {})
        predict(client, calibration, unknowns())
        assert (attempted(client, lims)["status"], get(client, url)["paused"]) == ("failed", True)
        predict(client, calibration, unknowns())
        assert (attempted(client, lims)["status"], len(lims.calls)) == ("failed", 1)

        lims.answer = lambda: (200, {})
        assert client.put(url, json=lims.settings).json()["paused"] is False
        assert post(client, f"{url}/resend")["count"] == 2
        eventually(lambda: len(lims.results()) == 8)


def test_a_held_run_is_announced_and_sent_once_released(client):
    calibration = fitted(client)
    with receiver(client, calibrations=[calibration["name"]]) as lims:
        run = predict(client, calibration, with_samples(unknowns(10), {"role": "qc_blank"}))
        (held,) = eventually(lambda: lims.messages).values()
        assert (held["type"], held["data"]["prediction_id"]) == ("run.held", run["id"])
        lims.messages.clear()
        post(client, f"/v1/predictions/{run['id']}/release", {"reason": "mislabelled"})
        eventually(lambda: len(lims.results()) == 20)

    assert {result["verdict"] for result in lims.results()} == {"warning"}


def test_a_correction_by_another_calibration_follows_the_original(client):
    wrong, right = fitted(client), fitted(client)
    with receiver(client, calibrations=[wrong["name"]]) as lims:
        first = predict(client, wrong, unknowns(1))
        predict(
            client,
            right,
            unknowns(1),
            supersedes={"prediction_id": first["id"], "reason": "mix-up"},
        )
        eventually(lambda: len(lims.results()) == 4)


def test_a_receiver_that_hangs_holds_up_no_other(client):
    calibration, answering = fitted(client), threading.Event()
    with receiver(client, calibrations=[calibration["name"]]) as stuck:
        stuck.answer = lambda: answering.wait() and (200, {})
        predict(client, calibration, unknowns(200))
        with receiver(client, calibrations=[calibration["name"]]) as healthy:
            predict(client, calibration, unknowns())
            eventually(lambda: healthy.messages)
        waiting = listed(client, "deliveries", destination_id=stuck.destination["id"])
        answering.set()

    assert not any(delivery["attempts"] for delivery in waiting)
