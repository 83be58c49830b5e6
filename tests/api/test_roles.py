import subprocess

import pytest

from tests.harness.calls import (
    fitted,
    get,
    listed,
    post,
    refused,
    unique,
    unknowns,
    with_role,
    with_samples,
)
from tests.harness.routes import guarded_routes
from tests.harness.service import COMMAND, environment, eventually
from tests.support.payloads import post_prediction, predict

RESULTS = {"GET /v1/results", "GET /v1/results/{id}"}
INSTRUMENT = RESULTS | {
    "POST /v1/datasets",
    "POST /v1/datasets/preview",
    "POST /v1/calibrations/{ref}/predictions",
    "GET /v1/predictions",
    "GET /v1/predictions/{id}",
}
READER = RESULTS | {
    "GET /v1/results/feed",
    "GET /v1/calibrations",
    "GET /v1/calibrations/{ref}",
    "GET /v1/methods",
    "GET /metrics",
}


def should_pass(role, route):
    call = f"{route.method.upper()} {route.path}"
    return {
        "instrument": call in INSTRUMENT,
        "lims_reader": call in READER,
        "analyst": not route.path.startswith(("/v1/keys", "/v1/destinations")),
        "administrator": True,
    }[role]


@pytest.mark.parametrize("role", ["instrument", "lims_reader", "analyst", "administrator"])
def test_every_route_admits_exactly_its_roles(client, role):
    with with_role(client, role) as caller:
        for route in guarded_routes(client):
            status = caller.request(route.method, route.url("x"), content="not JSON").status_code
            assert status != 401
            assert (status != 403) == should_pass(role, route), route.name
            assert (role in route.operation["x-roles"]) == should_pass(role, route), route.name


def test_an_instrument_sees_only_what_it_sent(api):
    calibration, name, prefix = fitted(api), unique("line"), unique()
    with with_role(api, "instrument", name) as own, with_role(api, "instrument") as other:
        run = predict(own, calibration, unknowns(prefix=prefix))
        result = run["results"][0]

        assert (run["created_by"], listed(own, "results")) == (name, run["results"][::-1])
        assert listed(other, "results") == listed(other, "predictions") == []
        refused(other.get(f"/v1/results/{result['id']}"), 404, "result_not_found")
        refused(other.get(f"/v1/predictions/{run['id']}"), 404, "prediction_not_found")
        url = f"/v1/calibrations/{calibration['id']}/predictions"
        refused(other.post(url, json={"dataset_id": run["dataset_id"]}), 404, "dataset_not_found")
        spiked = with_samples(unknowns(1), {"spike": {"of": f"{prefix}0", "added": {"a": 1}}})
        refused(post_prediction(other, calibration, spiked), 422, "unknown_spike_parent")
        rerun = {"prediction_id": run["id"], "reason": "again"}
        refused(post_prediction(own, calibration, unknowns(), supersedes=rerun), 403, "forbidden")
    with with_role(api, "instrument", name) as successor:
        assert get(successor, f"/v1/results/{result['id']}") == result


def test_a_lims_reader_finds_no_result_of_a_draft(client):
    prefix = unique()
    drafted = predict(client, fitted(client, approve=False), unknowns(prefix=prefix))["results"][0]
    approved = predict(client, fitted(client), unknowns(prefix=prefix))["results"][0]
    with with_role(client, "lims_reader") as reader:
        assert listed(reader, "results", sample_id=f"{prefix}0", analyte="a") == [approved]
        refused(reader.get(f"/v1/results/{drafted['id']}"), 404, "result_not_found")


def test_a_key_is_shown_once_and_stops_when_revoked(api):
    asked, once = {"name": unique(), "role": "analyst"}, {"Idempotency-Key": unique()}
    made, again = (api.post("/v1/keys", json=asked, headers=once).json() for _ in range(2))
    bearer = {"Authorization": f"Bearer {made['key']}"}
    assert again == made | {"key": None} == listed(api, "keys")[0]
    assert api.get("/v1/jobs", headers=bearer).status_code == 200

    assert post(api, f"/v1/keys/{made['id']}/revoke", {"reason": "left"})["revoked_at"]

    refused(api.get("/v1/jobs", headers=bearer), 401, "invalid_key")
    trail = listed(api, "audit", subject=made["id"])
    assert [(e["action"], e["reason"]) for e in trail] == [
        ("key.revoked", "left"),
        ("key.created", None),
    ]
    assert made["key"] not in str(trail)


@pytest.mark.parametrize("database", ["sqlite"])
def test_keys_from_the_command_line(service):
    def keys(*words):
        return subprocess.run(
            [COMMAND, "keys", *words],
            cwd=service.folder,
            env=environment(),
            capture_output=True,
            text=True,
        )

    client = service.serve(workers=0).client
    bearer = {
        "Authorization": f"Bearer {keys('create', 'line 2', '--role', 'instrument').stdout.strip()}"
    }
    assert client.get("/v1/results", headers=bearer).status_code == 200
    (line,) = [line for line in keys("list").stdout.splitlines() if line.endswith("line 2")]
    assert keys("revoke", line.split()[0]).returncode == 0
    eventually(lambda: client.get("/v1/results", headers=bearer).status_code == 401)
