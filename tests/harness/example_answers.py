"""Sends the OpenAPI document's example requests.

`python -m tests.harness.example_answers` rewrites the answers that the document shows.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from app import api
from tests.harness.routes import guarded_routes
from tests.harness.service import Service

# Each of these makes what a later one needs.
_FIRST = ["create_dataset", "create_calibration", "create_prediction", "create_decomposition"]
_LAST = ["retire_calibration", "revoke_key", "remove_destination"]


def tour(client):
    """Each route with its answer. A path's id is that of the first such resource made here."""

    def turn(route):
        if route.name in _FIRST:
            return _FIRST.index(route.name)
        return 6 if route.name in _LAST else 4 if route.name.startswith("create_") else 5

    made = {}
    for route in sorted(guarded_routes(client), key=turn):
        collection = route.path.removeprefix("/v1").split("/")[1]
        response = route.call(client, made.get(collection, "x"))
        if response.status_code == 201:
            answer = response.json()
            made.setdefault(f"{route.name.removeprefix('create_')}s", answer["id"])
            if "job_id" in answer:
                made.setdefault("jobs", answer["job_id"])
            for result in answer.get("results", []):
                made.setdefault("results", result["id"])
        yield route, response


if __name__ == "__main__":
    with TemporaryDirectory() as folder, Service(Path(folder)).serve() as process:
        answers = {route.name: response for route, response in tour(process.client)}
    shown = ("Dataset", "Calibration", "Prediction", "Decomposition", "Job")
    examples = {name: answers[f"read_{name.lower()}"].json() for name in shown}
    Path(api.__file__).with_name("example_answers.json").write_text(
        json.dumps(examples, indent=1) + "\n"
    )
