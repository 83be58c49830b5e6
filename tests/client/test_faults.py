"""The client when the network, a proxy or the service misbehaves."""

import socket
import time

import httpx
import pytest

from app.client import AssaydError, Client, JobFailed, ServiceError, TryLater
from tests.client.lab import from_a_newer_service, lose_answer, problem, scan
from tests.harness.calls import listed, unique
from tests.harness.service import KEY


@pytest.fixture
def sample(tmp_path):
    (path := tmp_path / f"{unique()}.csv").write_bytes(scan()[0])
    return path


def test_lost_answers_and_a_busy_service_make_one_prediction(client, relay, calibration, sample):
    relay.first("/predictions", lose_answer, lambda _: httpx.Response(502, text="<h1>Away</h1>"))

    with Client(relay.url, KEY) as assayd:
        run = assayd.predict(calibration, sample)

    assert len(relay.posts("/predictions")) == 3
    stored = listed(client, "results", sample_id=sample.stem, analyte="a")
    assert [result["prediction_id"] for result in stored] == [run.id]


def test_a_callers_key_makes_a_second_call_the_same_request(assayd, calibration, sample):
    key = unique()
    first, second = (assayd.predict(calibration, sample, idempotency_key=key) for _ in range(2))
    assert first.id == second.id != assayd.predict(calibration, sample).id


def test_retry_after_is_obeyed_within_the_patience(relay, sample, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    busy = [httpx.Response(429, headers={"Retry-After": seconds}) for seconds in ("7", "600")]
    relay.rule = lambda *_: busy.pop(0)

    with Client(relay.url, KEY, patience=60) as assayd, pytest.raises(TryLater):
        assayd.preview(sample)

    assert (pauses, busy) == ([7], [])


@pytest.mark.parametrize(
    ("answer", "code", "words"),
    [
        (problem(422, "cut_off_file"), "cut_off_file", "Because"),
        (problem(500, "internal_error"), "internal_error", "Because"),
        (httpx.Response(200, text="<html>Sign in</html>"), "unexpected_answer", "proxy"),
        (httpx.Response(200, json={"hello": 1}), "unexpected_answer", "status"),
        (httpx.Response(308, headers={"Location": "/moved"}), "unexpected_answer", "to /moved"),
    ],
)
def test_what_a_repeat_would_not_mend_is_raised_at_once(relay, sample, answer, code, words):
    relay.rule = lambda *_: answer

    with Client(relay.url, KEY) as assayd, pytest.raises(ServiceError, match=words) as caught:
        assayd.predict("any", sample)

    assert (caught.value.code, len(relay.calls)) == (code, 1)


def test_a_service_that_is_not_there_is_named(sample):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        with Client(url, KEY, patience=0) as assayd, pytest.raises(TryLater, match=url):
            assayd.preview(sample)


@pytest.mark.parametrize(
    ("last", "raised", "code"),
    [
        ({"status": "cancelled"}, JobFailed, "job_cancelled"),
        ({"status": "failed", "error": {"code": "died", "detail": "Oh."}}, JobFailed, "died"),
        ({"status": "running", "progress": 0.9}, TryLater, "not_finished"),
    ],
)
def test_a_job_is_followed_to_an_end_that_is_no_success(relay, sample, last, raised, code):
    job, seen = {"id": "pre_1", "job_id": "job_1", "status": "queued", "progress": 0}, []
    states = iter([job, job | {"status": "running", "progress": 0.5}])
    relay.rule = lambda *_: httpx.Response(202, json=next(states, job | last))
    timeout = 0.5 if raised is TryLater else None

    with Client(relay.url, KEY, timeout=timeout) as assayd, pytest.raises(raised) as caught:
        assayd.predict("any", sample, progress=lambda *state: seen.append(state))

    assert (caught.value.code, seen[:2]) == (code, [("queued", 0), ("running", 0.5)])
    assert relay.calls[1].url.path == "/v1/predictions/pre_1"


def test_new_fields_are_left_out_but_a_new_verdict_is_not_guessed_at(relay, calibration, sample):
    with Client(f"{relay.url}/v1/", KEY) as assayd:
        relay.rule = from_a_newer_service()
        assert assayd.predict(calibration, sample).results[0].verdict == "ok"
        assert assayd.calibration(calibration).method.name == "pls"

        relay.rule = from_a_newer_service(verdict="doubtful")
        with pytest.raises(ServiceError, match=r"results\.0\.verdict"):
            assayd.predict(calibration, sample)


def test_a_bad_address_or_key_is_refused_without_being_shown(relay):
    place = relay.url.removeprefix("http://")
    faulty = [(place, KEY), (f"http://me:hunter2@{place}", KEY), (relay.url, "hunter2\nx")]
    for url, key in [*faulty, ("http://", KEY), (relay.url, None)]:
        with pytest.raises(AssaydError) as caught:
            Client(url, key)
        assert "hunter2" not in str(caught.value)
