"""Each limit, on one service that has little memory and patience."""

import json
import resource

import numpy as np
import psutil
import pytest

from tests.harness.calls import PLS, fitted, get, refused, standards, submit, unknowns, with_samples
from tests.harness.service import KEY, Service, eventually
from tests.support.payloads import (
    created,
    one_way,
    post_calibration,
    predict,
)

pytestmark = pytest.mark.xdist_group("limits")
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    limits = {
        "ASSAYD_MAX_QUEUED_JOBS": 2,
        "ASSAYD_MAX_JOB_SECONDS": 8,
        "ASSAYD_MAX_BODY_BYTES": 220 * MEGABYTE,
    }
    with Service(tmp_path_factory.mktemp("tight")).serve(**limits) as process:
        psutil.Process(process.popen.pid).rlimit(resource.RLIMIT_DATA, (1500 * MEGABYTE,) * 2)
        yield process


def streamed(piece, megabytes):
    yield b'{"kind": "spectrum", "samples": ['
    yield from [piece * (MEGABYTE // len(piece))] * megabytes


@pytest.mark.parametrize(
    ("path", "piece", "megabytes", "code"),
    [
        ("/v1/datasets", b" ", 221, "body_too_large"),
        ("/v1/keys", b" ", 5, "body_too_large"),
        ("/v1/datasets", b"0,", 200, "too_many_values"),
        ("/v1/datasets", b"{},", 50, "too_many_values"),
        ("/v1/datasets", b"[", 50, "too_many_values"),
    ],
)
def test_bulk_is_refused_before_it_is_parsed(tight, path, piece, megabytes, code):
    refused(tight.client.post(path, content=streamed(piece, megabytes)), 413, code)


def test_nesting_is_limited(tight):
    refused(tight.client.post("/v1/datasets", content="[" * 100_000), 400, "malformed_json")
    for metadata in (json.loads('{"a":' * 17 + "1" + "}" * 17), {"a": "x" * 70_000}):
        response = tight.client.post(
            "/v1/datasets", json=with_samples(unknowns(), {"metadata": metadata})
        )
        assert "limit" in refused(response, 422, "invalid_request")


def test_searches_and_analytes_are_limited(tight):
    search = {"name": "pls", "selection": {"name": "sipls", "intervals": 200, "combinations": [5]}}
    assert "limit" in refused(
        post_calibration(tight.client, standards(), method=search), 422, "invalid_request"
    )
    many = with_samples(standards(), {"concentrations": {f"n{i}": 1 for i in range(201)}})
    refused(post_calibration(tight.client, many), 413, "too_many_analytes")


def test_a_full_queue_asks_for_patience_and_a_stuck_job_ends_alone(tight):
    client, calibration = tight.client, fitted(tight.client)
    (child,) = tight.children()
    child.suspend()
    stuck = submit(client)
    eventually(lambda: get(client, f"/v1/jobs/{stuck['job_id']}")["status"] == "running")
    waiting = [submit(client) for _ in range(2)]

    response = post_calibration(client, standards())

    refused(response, 429, "queue_full")
    assert int(response.headers["retry-after"]) > 0
    assert predict(client, calibration, unknowns())["status"] == "succeeded"
    assert 'assayd_jobs{status="queued"} 2.0' in client.get("/metrics").text
    assert get(client, f"/v1/jobs/{stuck['job_id']}", wait=60)["error"]["code"] == "job_too_long"
    assert {get(client, f"/v1/jobs/{w['job_id']}", wait=60)["status"] for w in waiting} == {
        "succeeded"
    }


def test_a_job_that_needs_too_much_memory_fails_with_the_reason(tight):
    fitted(tight.client)
    (child,) = tight.children()
    assert child.rlimit(resource.RLIMIT_DATA)[0] <= 8192 * MEGABYTE
    child.rlimit(resource.RLIMIT_DATA, (child.memory_info().data + 20 * MEGABYTE,) * 2)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(1000, 1000)).round(2)  # they fit in that room, and their fit does not
    spectra = one_way(range(1000, 2000), values, rng.random(len(values)), "a")

    response = post_calibration(
        tight.client, spectra, method={"name": "bagging_pls", "members": 5000, "components": 20}
    )

    assert "ASSAYD_MAX_JOB_MEGABYTES" in refused(response, 422, "job_too_large")
    child.kill()


def test_the_log_is_json_that_ties_requests_to_jobs_and_holds_no_secret(tight):
    body = {"name": "logged", "spectra": standards(), "method": PLS}
    response = tight.client.post("/v1/calibrations", json=body, headers={"X-Request-ID": "abc-1"})
    tight.expect(r'"Request answered".*abc-1')

    entries = [json.loads(line) for line in tight.output.splitlines()[1:]]
    queued, answered = (entry for entry in entries if entry.get("request_id") == "abc-1")
    assert (queued["job_id"], answered["status"], answered["caller"]) == (
        created(response)["job_id"],
        201,
        "admin",
    )
    assert response.headers["x-request-id"] == "abc-1"
    assert KEY not in tight.output
