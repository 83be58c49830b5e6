"""Schemathesis over every route: no 5xx, and no answer outside the OpenAPI document."""

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.harness.calls import fitted, post, unknowns
from tests.harness.routes import document_of
from tests.support.payloads import predict

_CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def fuzz(client, folder, *, examples):
    """Valid and invalid requests, half of them about things that exist. Returns their count."""
    run = predict(client, fitted(client), unknowns())
    # Whatever is generated, a destination is this folder and gets nothing, so no host is named.
    confined = {"target": {"kind": "folder", "path": str(folder)}, "paused": True}
    real = {
        "calibrations": run["calibration"]["id"],
        "datasets": run["dataset_id"],
        "jobs": run["job_id"],
        "predictions": run["id"],
        "results": run["results"][0]["id"],
        "destinations": post(client, "/v1/destinations", {"name": "x"} | confined, 201)["id"],
    }
    schema, count = schemathesis.openapi.from_dict(document_of(client)), 0

    def send(case, exists):
        nonlocal count
        collection = case.path.removeprefix("/v1").split("/")[1]
        for name in {"id", "ref"} & set(case.path_parameters or ()):
            if exists and collection in real:
                case.path_parameters[name] = real[collection]
        if collection == "destinations" and isinstance(case.body, dict):
            case.body |= confined
        if isinstance((case.query or {}).get("wait"), int | float):
            case.query["wait"] = min(case.query["wait"], 5)
        authorised = {"Authorization": client.headers["authorization"]}
        case.call_and_validate(
            base_url=str(client.base_url), headers=authorised, checks=_CHECKS, proxies={"http": ""}
        )
        count += 1

    plain = settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    for operation in (each.ok() for each in schema.get_all_operations()):
        modes = (
            list(schemathesis.GenerationMode) if operation.path not in ("/health", "/ready") else []
        )
        cases = st.one_of(
            operation.as_strategy(),
            *(operation.as_strategy(generation_mode=mode) for mode in modes[1:]),
        )
        plain(given(cases, st.booleans())(send))()
    return count
