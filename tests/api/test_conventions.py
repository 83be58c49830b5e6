"""What holds on every route, checked on every route that the OpenAPI document lists."""

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.harness.calls import get, listed, refused, unique, unknowns
from tests.harness.example_answers import tour
from tests.harness.routes import document_of, guarded_routes
from tests.support.payloads import created


def validator(client, schema):
    return Draft202012Validator(schema | {"components": document_of(client)["components"]})


def test_the_openapi_document_is_valid_and_complete(client):
    validate(document_of(client))
    for route in guarded_routes(client):
        operation = route.operation
        assert operation["description"], route.name
        assert operation["security"] == [{"key": []}], route.name
        for status, response in operation["responses"].items():
            assert ("application/problem+json" in response["content"]) == (status >= "300")
            assert all(each["schema"] for each in response["content"].values()), route.name
        if route.method == "post":
            assert {"Idempotency-Key", "wait"} <= {p["name"] for p in operation["parameters"]}


@pytest.mark.parametrize("name", ["Dataset", "Calibration", "Prediction", "Decomposition", "Job"])
def test_each_resource_has_an_example_that_fits_its_schema(client, name):
    schema = document_of(client)["components"]["schemas"][name]
    (answer,) = schema["examples"]
    validator(client, schema).validate(answer)


def test_the_examples_work_and_every_answer_fits_its_schema(client):
    refusals = {}
    for route, response in tour(client):
        declared = route.operation["responses"][str(response.status_code)]["content"]
        media_type = response.headers["content-type"].partition(";")[0]
        assert media_type in declared, route.name
        if media_type.endswith("json"):
            validator(client, declared[media_type]["schema"]).validate(response.json())
        if response.is_error:
            refusals[route.name] = response.json()["code"]

    assert refusals == {
        "cancel_job": "job_finished",
        "compare_calibrations": "calibration_not_found",
        "import_calibration": "not_an_export",
        "read_delivery": "delivery_not_found",
        "read_file": "file_not_found",
        "release_prediction": "not_held",
        "resend_delivery": "delivery_not_found",
    }


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, "missing_key"),
        ({"Authorization": "Basic YTpi"}, "missing_key"),
        ({"Authorization": "Bearer wrong"}, "invalid_key"),
        ({"Authorization": b"Bearer \xe9"}, "invalid_key"),
    ],
)
def test_every_route_but_the_probes_needs_a_key(client, headers, code):
    with httpx.Client(base_url=client.base_url, headers=headers, trust_env=False) as stranger:
        assert get(stranger, "/health")["status"] == "ok"
        assert get(stranger, "/ready")["workers"] == 2
        for route in guarded_routes(client):
            response = stranger.request(route.method, route.url("x"), content="not JSON")
            refused(response, 401, code)
            assert response.headers["www-authenticate"] == "Bearer"


def test_every_route_refuses_an_unknown_parameter(client):
    for route in guarded_routes(client):
        assert "`wiat`" in refused(route.call(client, "x", wiat=1), 422, "invalid_request")


@pytest.mark.parametrize(("text", "status"), [("x' OR '1'='1", 404), ("%00", 422), ("%ff", 404)])
def test_any_text_in_place_of_an_id_is_just_text(api, text, status):
    for route in guarded_routes(api):
        if "{" in route.path:
            assert route.call(api, text).status_code == status, route.name


@given(st.data())
def test_no_value_of_a_parameter_is_a_server_error(api, data):
    lists = [r for r in guarded_routes(api) if r.method == "get" and "{" not in r.path]
    route = data.draw(st.sampled_from([r for r in lists if r.operation.get("parameters")]))
    name = data.draw(st.sampled_from([each["name"] for each in route.operation["parameters"]]))
    edges = ["\0", "9" * 18, "9" * 30, "0001-01-01T00:00:00+23:00", "9999-12-31", "nan"]
    value = data.draw(st.sampled_from(edges) | st.text())

    assert api.get(route.path, params={name: value}).status_code in (200, 422)


def test_unknown_routes_and_methods_are_problems(client):
    assert "/v1/spectra" in refused(client.get("/v1/spectra"), 404, "not_found")
    assert "DELETE" in refused(client.delete("/v1/results"), 405, "method_not_allowed")


def test_methods_come_with_their_options(client):
    (pls,) = [each for each in listed(client, "methods") if each["name"] == "pls"]

    assert pls["kinds"] == ["spectrum"]
    assert pls["options"]["components"]["default"] is None


def test_pages_neither_skip_nor_repeat_while_records_are_added(api):
    def add():
        return created(api.post("/v1/datasets", json=unknowns(prefix=unique())))

    made = [add() for _ in range(5)]
    params, seen = {"limit": 2, "created_after": made[0]["created_at"]}, []
    while params.get("cursor", "") is not None:
        page = get(api, "/v1/datasets", **params)
        seen += page["items"]
        params["cursor"] = page["next_cursor"]
        add()

    assert [each["id"] for each in seen] == [each["id"] for each in made[::-1]]
    window = {"created_after": made[1]["created_at"], "created_before": made[3]["created_at"]}
    assert listed(api, "datasets", **window) == seen[2:4]
