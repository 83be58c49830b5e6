"""Calibration files that are whole as zips, and whose model is not the one that was exported."""

import io
import zipfile

import numpy as np
import pytest

from tests.harness.calls import unique
from tests.readers.writers import npz, zipped
from tests.support.payloads import calibrate, created, post_prediction
from tests.support.small_assays import setups

FAMILIES = "pls-spectrum", "parafac-eem", "upls-rbl", "mcr_als-spectrum"


@pytest.fixture(scope="module", params=FAMILIES)
def exported(client, request):
    """The members of the file, the model's arrays, and spectra to quantify."""
    setup = next(each for each in setups("calibration") if each.label == request.param)
    version = calibrate(client, setup.spectra(setup.standards), **setup.options)
    file = zipfile.ZipFile(
        io.BytesIO(client.get(f"/v1/calibrations/{version['id']}/export").content)
    )
    members = {name: file.read(name) for name in file.namelist()}
    return members, dict(np.load(io.BytesIO(members["model.npz"]))), setup.spectra(setup.unknowns)


def imported(client, members):
    return client.post(f"/v1/calibrations/import?name={unique()}", content=zipped(members))


def cut_short(members, arrays):
    for name, array in arrays.items():
        if array.ndim and array.size:
            yield members | {"model.npz": npz(**arrays | {name: array[:-1]})}


def test_a_changed_model_is_refused(client, exported):
    members, arrays, _ = exported
    created(imported(client, members))
    codes = {imported(client, each).json().get("code") for each in cut_short(members, arrays)}
    assert codes == {"not_an_export"}


def test_without_checksums_a_model_must_still_work(client, exported):
    members, arrays, spectra = exported
    members = {name: content for name, content in members.items() if name != "SHA256SUMS"}
    created(imported(client, members))
    answers = [imported(client, each) for each in cut_short(members, arrays)]

    assert {each.json()["code"] for each in answers if each.is_error} == {"not_an_export"}
    for accepted in (each.json() for each in answers if each.is_success):
        created(post_prediction(client, accepted, spectra))
