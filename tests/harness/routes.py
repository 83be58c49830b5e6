"""Every route of a running service, from its OpenAPI document, and a way to call each."""

import re
from dataclasses import dataclass
from functools import cache

from tests.harness.calls import get

_PLOTS = {"read_validation_plot": "predicted", "read_decomposition_plot": "profiles"}


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    operation: dict

    @property
    def name(self):
        return self.operation["operationId"]

    @property
    def example(self):
        content = self.operation.get("requestBody", {}).get("content", {})
        return content.get("application/json", {}).get("example")

    def url(self, value):
        plot = _PLOTS.get(self.name, "spectra")
        path = self.path.replace("{number}", "1").replace("{plot}", plot)
        return re.sub(r"\{\w+\}", value, path)

    def call(self, client, value, **params):
        required = (
            p for p in self.operation.get("parameters", []) if p["in"] == "query" and p["required"]
        )
        params |= {parameter["name"]: "x" for parameter in required}
        return client.request(self.method, self.url(value), json=self.example, params=params)


@cache
def document_of(client):
    return get(client, "/openapi.json")


def guarded_routes(client):
    return [
        Route(method, path, operation)
        for path, methods in document_of(client)["paths"].items()
        for method, operation in methods.items()
        if path not in ("/health", "/ready")
    ]
