"""Small NIR requests, for tests that are about the service and not about the numbers."""

import uuid
from itertools import zip_longest

import httpx

from app.solvers.simulation import nir_mixtures
from tests.support.payloads import calibrate, one_way

ANALYTES = ("a", "b")
PLS = {"name": "pls", "components": 10}
BY_A_WORKER = 260  # samples, with `wait=0`; fewer are answered at once
_STANDARDS = 40
_DATA = nir_mixtures(seed=1, samples=_STANDARDS + 300, channels=30)


def unique(stem="name"):
    return f"{stem}-{uuid.uuid4().hex[:12]}"


def standards(count=_STANDARDS, analytes=ANALYTES, **fields):
    return _spectra(slice(0, count), analytes, **fields)


def unknowns(count=2, **fields):
    return _spectra(slice(_STANDARDS, _STANDARDS + count), ANALYTES, **fields)


def _spectra(rows, analytes, **fields):
    known = _DATA.concentrations[rows, : len(analytes)]
    return one_way(_DATA.wavelength_nm, _DATA.values[rows], known, analytes, **fields)


def fitted(client, units=None, **options):
    """A calibration, approved unless `options` say otherwise."""
    spectra = standards() | {"units": units or {}}
    return calibrate(client, spectra, **{"method": PLS} | options)


def with_samples(spectra, *changes):
    """Each change is merged into the sample at its place."""
    padded = zip_longest(spectra["samples"], changes, fillvalue={})
    return spectra | {"samples": [sample | change for sample, change in padded]}


def post(client, path, body=None, status=200):
    response = client.post(path, json=body)
    assert response.status_code == status, response.text[:2000]
    return response.json()


def with_role(client, role, name=None):
    """Another client, with a new key."""
    key = post(client, "/v1/keys", {"name": name or unique(role), "role": role}, 201)["key"]
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.Client(
        base_url=client.base_url, headers=headers, timeout=client.timeout, trust_env=False
    )


def read_feed(client, cursor="0"):
    """Everything after the cursor, and the next cursor."""
    items = []
    while True:
        page = get(client, "/v1/results/feed", cursor=cursor, limit=1000)
        items, cursor = items + page["items"], page["next_cursor"]
        if not page["has_more"]:
            return items, cursor


def submit(client, name=None, **options):
    """A calibration that is accepted, and not waited for."""
    body = {
        "name": name or unique(),
        "spectra": standards(),
        "approve": True,
        "method": PLS,
    } | options
    response = client.post("/v1/calibrations?wait=0", json=body)
    assert response.status_code == 202, response.text
    return response.json()


def predict_by_a_worker(client, calibration, spectra):
    url = f"/v1/calibrations/{calibration['id']}/predictions?wait=0"
    queued = post(client, url, {"spectra": spectra}, 202)
    assert queued["results"] == []
    finished = get(client, f"/v1/predictions/{queued['id']}", wait=100)
    assert finished["status"] == "succeeded"
    return finished


def get(client, path, **params):
    response = client.get(path, params=params)
    assert response.status_code == 200, response.text
    return response.json()


def listed(client, collection, **params):
    return get(client, f"/v1/{collection}", **params)["items"]


def refused(response, status, code):
    """The detail of a problem."""
    assert response.status_code == status, response.text[:2000]
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert (problem["status"], problem["code"]) == (status, code), problem
    return problem["detail"]
