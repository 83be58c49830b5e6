"""Small NIR requests, for tests that are about the service and not about the numbers."""

import uuid

from app.solvers.simulation import nir_mixtures
from tests.support.payloads import one_way

ANALYTES = ("a", "b")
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


def submit(client, name=None, **options):
    """A calibration that is accepted, and not waited for."""
    body = {"name": name or unique(), "spectra": standards(), "approve": True} | options
    response = client.post("/v1/calibrations?wait=0", json=body)
    assert response.status_code == 202, response.text
    return response.json()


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
