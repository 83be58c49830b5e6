"""A lab's work in small, on simulated data: something of every kind that is stored."""

from dataclasses import replace

import numpy as np

from tests.harness.calls import listed, post, submit, with_samples
from tests.harness.service import eventually
from tests.stored.layout import EXPORTED, ROUTINE, UPLOAD, WAITING
from tests.support.arrays import AXES, array_assay
from tests.support.payloads import (
    calibrate,
    created,
    decompose,
    eems,
    predict,
    transfer,
    validate,
)
from tests.support.small_assays import Samples, setups


def work(client):
    """Returns the exported calibration."""
    # Paused, so that opening the fixture sends nothing anywhere.
    target = {"kind": "folder", "path": "/nonexistent/lims-inbox"}
    destination = {"name": "lims", "target": target, "calibrations": [ROUTINE], "paused": True}
    post(client, "/v1/destinations", destination, 201)
    upload = {"files": ("lots.csv", UPLOAD)}
    created(client.post("/v1/datasets", data={"axis_unit": "nm"}, files=upload))
    _every_method(client)
    _routine(client)
    _with_scatter(client)
    eventually(lambda: not listed(client, "deliveries", status="pending"))
    return client.get(f"/v1/calibrations/{EXPORTED}/export").raise_for_status().content


def leave_a_job_waiting(client):
    setup = _pls()
    submit(client, WAITING, spectra=setup.spectra(setup.standards), **setup.options)


def _every_method(client):
    for setup in setups("calibration"):
        if setup.layout != "array" or setup.method["name"] == "parafac":
            standards = setup.spectra(_short(setup.standards))
            calibration = calibrate(client, standards, name=setup.label, **setup.options)
            predict(client, calibration, setup.spectra(_short(_with_a_gap(setup.unknowns))))
    for setup in setups("decomposition"):
        if setup.layout != "array" and not setup.step:
            decompose(client, setup.spectra(_short(setup.standards)), **setup.options)


def _routine(client):
    setup = _pls()
    standards, unknowns = _short(setup.standards), _short(setup.unknowns)
    calibration = calibrate(client, setup.spectra(standards), name=ROUTINE, **setup.options)
    again = _short(standards.scaled(1.001))
    validate(client, calibration, setup.spectra(again))
    predict(client, calibration, setup.spectra(unknowns))
    references = {"samples": [{"id": "s0", "concentrations": {"a": unknowns.known[0, 0]}}]}
    post(client, f"/v1/calibrations/{ROUTINE}/references", references)
    failing = {"id": "check", "role": "qc", "concentrations": {"a": 0.9}}
    held = predict(client, calibration, with_samples(setup.spectra(unknowns), failing))
    assert not held["qc"]["passed"]
    for method in ("bias", "slope_bias", "pds"):
        gain = 1.001 if method == "bias" else 1.02
        paired = setup.spectra(_short(standards.scaled(gain)))
        moved = transfer(client, calibration, paired, name=method, method={"name": method})
        predict(client, moved, setup.spectra(_short(unknowns.scaled(gain))))


def _with_scatter(client):
    """A stored blank and scatter bands, and unknowns with an interferent."""
    assay = array_assay(0, ("excitation", "emission"), scatter=True)

    def spectra(amounts, **fields):
        values = assay.measure(amounts).astype(np.float32).astype(float)
        axes = AXES["excitation"][1], AXES["emission"][1]
        return eems(*axes, values, amounts[:, :1], "a", **fields)

    amounts = np.column_stack([np.linspace(0, 1, 5), np.zeros(5)])
    standards = spectra(amounts, role=["solvent_blank"] + [None] * 4)
    calibration = calibrate(client, standards | {"units": {"a": "mg/L"}}, name=EXPORTED)
    predict(client, calibration, spectra(assay.unknowns(2)))


def _pls():
    return next(setup for setup in setups("calibration") if setup.label == "pls-spectrum")


def _with_a_gap(samples):
    values = samples.values.copy()
    values[-1].flat[13] = np.nan
    return replace(samples, values=values)


def _short(samples):
    """Half the digits take half the room."""
    return Samples(samples.values.astype(np.float32).astype(float), samples.known)
