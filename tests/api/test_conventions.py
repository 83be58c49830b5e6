"""What holds on every route, checked on every route that the OpenAPI document lists."""

import re

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from tests.harness.calls import get, listed, refused, unique, unknowns
from tests.support.payloads import created


@pytest.fixture(scope="module")
def document(client):
    return get(client, "/openapi.json")


@pytest.fixture(scope="module")
def operations(document):
    return [
        (method, path, operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
        if path != "/health"
    ]


def fill(path, value):
    return re.sub(r"\{\w+\}", value, path)


def example(operation):
    body = operation.get("requestBody")
    return body["content"]["application/json"]["example"] if body else None


def test_the_openapi_document_is_valid_and_complete(document, operations):
    validate(document)
    for method, path, operation in operations:
        assert operation["description"], path
        assert operation["security"] == [{"key": []}], path
        for status, response in operation["responses"].items():
            media = "application/json" if status < "300" else "application/problem+json"
            assert list(response["content"]) == [media], path
            assert response["content"][media]["schema"], path
        if method == "post":
            assert {"Idempotency-Key", "wait"} <= {p["name"] for p in operation["parameters"]}, path


@pytest.mark.parametrize("name", ["Dataset", "Calibration", "Prediction", "Decomposition", "Job"])
def test_each_resource_has_an_example_that_fits_its_schema(document, name):
    schema = document["components"]["schemas"][name]
    (answer,) = schema["examples"]
    assert Draft202012Validator(schema | {"components": document["components"]}).is_valid(answer)


def test_the_examples_work_and_every_answer_fits_its_schema(client, document, operations):
    def call(method, path, operation):
        collection = path.split("/")[2]
        url = fill(path, listed(client, collection)[0]["id"]) if "{" in path else path
        response = client.request(method, url, json=example(operation))
        declared = operation["responses"][str(response.status_code)]["content"]
        schema = declared[response.headers["content-type"]]["schema"]
        Draft202012Validator(schema | {"components": document["components"]}).validate(
            response.json()
        )
        return response.status_code

    with_body = sorted((each for each in operations if example(each[2])), key=lambda each: each[1])
    assert [call(*each) for each in with_body] == [201] * len(with_body)
    others = {each[1]: call(*each) for each in operations if not example(each[2])}
    assert others == dict.fromkeys(others, 200) | {"/v1/jobs/{id}/cancel": 409}


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, "missing_key"),
        ({"Authorization": "Basic YTpi"}, "missing_key"),
        ({"Authorization": "Bearer wrong"}, "invalid_key"),
        ({"Authorization": b"Bearer \xe9"}, "invalid_key"),
    ],
)
def test_every_route_but_health_needs_a_key(client, operations, headers, code):
    with httpx.Client(base_url=client.base_url, headers=headers, trust_env=False) as stranger:
        assert get(stranger, "/health")["status"] == "ok"
        for method, path, _ in operations:
            response = stranger.request(method, fill(path, "x"), content="not JSON")
            refused(response, 401, code)
            assert response.headers["www-authenticate"] == "Bearer"


def test_every_route_refuses_an_unknown_parameter(client, operations):
    for method, path, operation in operations:
        response = client.request(method, fill(path, "x") + "?wiat=1", json=example(operation))
        assert "`wiat`" in refused(response, 422, "invalid_request")


@pytest.mark.parametrize(("text", "status"), [("x' OR '1'='1", 404), ("%00", 422), ("%ff", 404)])
def test_any_text_in_place_of_an_id_is_just_text(api, operations, text, status):
    for method, path, operation in operations:
        if "{" in path:
            response = api.request(method, fill(path, text), json=example(operation))
            assert response.status_code == status, path


@given(st.data())
def test_no_value_of_a_parameter_is_a_server_error(api, operations, data):
    lists = [each for each in operations if each[0] == "get" and "{" not in each[1]]
    _, path, operation = data.draw(st.sampled_from([e for e in lists if e[2].get("parameters")]))
    name = data.draw(st.sampled_from([each["name"] for each in operation["parameters"]]))
    edges = ["\0", "9" * 18, "9" * 30, "0001-01-01T00:00:00+23:00", "9999-12-31", "nan"]
    value = data.draw(st.sampled_from(edges) | st.text())

    assert api.get(path, params={name: value}).status_code in (200, 422)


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

    assert seen == made[::-1]
    window = {"created_after": made[1]["created_at"], "created_before": made[3]["created_at"]}
    assert listed(api, "datasets", **window) == [made[2], made[1]]
