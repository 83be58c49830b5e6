"""Request bodies from arrays, and the calls that most tests make."""

import uuid

import numpy as np


def samples(values, known=None, analytes=(), prefix="s", **fields):
    """`known` is (samples, analytes), NaN where unknown. Each further field has one entry per
    sample, None to leave it out."""
    listed = []
    for row, spectrum in enumerate(values):
        sample = {"id": f"{prefix}{row}", "values": np.where(np.isnan(spectrum), None, spectrum)}
        sample["values"] = sample["values"].tolist()
        if known is not None:
            pairs = zip(analytes, np.atleast_1d(known[row]), strict=True)
            sample["concentrations"] = {str(a): float(c) for a, c in pairs if not np.isnan(c)}
        listed.append(sample | {k: v[row] for k, v in fields.items() if v[row] is not None})
    return listed


def eems(excitation, emission, *args, **fields):
    return {
        "kind": "eem",
        "excitation_nm": np.asarray(excitation, float).tolist(),
        "emission_nm": np.asarray(emission, float).tolist(),
        "samples": samples(*args, **fields),
    }


def one_way(axis, *args, axis_unit="nm", **fields):
    return {
        "kind": "spectrum",
        "axis": np.asarray(axis, float).tolist(),
        "axis_unit": axis_unit,
        "samples": samples(*args, **fields),
    }


def created(response):
    assert response.status_code == 201, response.text[:2000]
    return response.json()


def post_calibration(client, spectra, **options):
    body = {"name": f"test-{uuid.uuid4().hex[:12]}", "spectra": spectra, "approve": True}
    return client.post("/v1/calibrations", json=body | options)


def post_prediction(client, calibration, spectra, **options):
    url = f"/v1/calibrations/{calibration['id']}/predictions"
    return client.post(url, json={"spectra": spectra} | options)


def calibrate(client, spectra, **options):
    return created(post_calibration(client, spectra, **options))


def predict(client, calibration, spectra, **options):
    return created(post_prediction(client, calibration, spectra, **options))


def decompose(client, spectra, **options):
    return created(client.post("/v1/decompositions", json={"spectra": spectra} | options))


def column(prediction, field, analyte=None):
    """One field of every result, or of one analyte's, as floats with NaN for null."""
    chosen = [r for r in prediction["results"] if analyte in (None, r["analyte"])]
    return np.array([result[field] for result in chosen], dtype=float)


def codes(reasons):
    return {reason["code"] for reason in reasons}


def post_validation(client, calibration, spectra):
    url = f"/v1/calibrations/{calibration['id']}/validations"
    return client.post(url, json={"spectra": spectra})


def post_transfer(client, calibration, spectra, **options):
    url = f"/v1/calibrations/{calibration['id']}/transfers"
    return client.post(url, json={"spectra": spectra} | options)


def validate(client, calibration, spectra):
    return created(post_validation(client, calibration, spectra))


def transfer(client, calibration, spectra, **options):
    return created(post_transfer(client, calibration, spectra, **options))


def table(spectra, known=False):
    """One-way spectra as a wide CSV."""
    names = ["a", "b"] if known else []
    rows = [["id", *names, *spectra["axis"]]] + [
        [s["id"], *(s["concentrations"][name] for name in names), *s["values"]]
        for s in spectra["samples"]
    ]
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
