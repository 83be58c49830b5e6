"""PLS on public near-infrared data, through HTTP."""

import numpy as np
import pytest

from tests.support.payloads import calibrate, codes, column, one_way, post_calibration, predict
from tests.support.public_data import load

# From the manual of the R package pls: gasoline, the first 50 samples, 1 to 10 components.
R_RMSECV = [1.357, 0.2966, 0.2524, 0.2476, 0.2398, 0.2319, 0.2386, 0.2316, 0.2449, 0.2673]
R_RMSEP = [1.1696, 0.2445, 0.2341, 0.3287, 0.2780, 0.2703, 0.3301, 0.3571, 0.4090, 0.6116]


def part(data, rows, instrument="X"):
    return one_way(data["axis"], data[instrument][rows], data["Y"][rows], data["analytes"])


def rejected_share(prediction):
    return np.mean([result["verdict"] == "rejected" for result in prediction["results"]])


@pytest.mark.parametrize("components", range(1, 11))
def test_gasoline_errors_equal_those_of_r(client, components):
    data = load("nir_gasoline")
    calibration = calibrate(
        client,
        part(data, slice(50)),
        method={"name": "pls", "components": components},
        validation={"folds": "loo"},
    )
    prediction = predict(client, calibration, part(data, slice(50, None)))

    (octane,) = calibration["analytes"]
    errors = column(prediction, "estimate") - data["Y"][50:, 0]
    assert [float(f"{e:.4g}") for e in octane["rmsecv_by_components"]] == R_RMSECV[:components]
    assert float(f"{octane['rmsecv']:.4g}") == R_RMSECV[components - 1]
    assert round(np.sqrt(np.mean(errors**2)), 4) == R_RMSEP[components - 1]
    assert rejected_share(prediction) == 0
    assert np.isnan(column(prediction, "lod")).all()


def test_corn_from_another_instrument_is_rejected(client):
    data = load("nir_corn")
    is_new = np.arange(80) % 3 == 2
    calibration = calibrate(client, part(data, ~is_new), method={"name": "pls"})
    assert rejected_share(predict(client, calibration, part(data, is_new))) <= 0.03
    for instrument in ("X_mp5", "X_mp6"):
        assert rejected_share(predict(client, calibration, part(data, is_new, instrument))) == 1


def test_a_poor_calibration_gives_no_ok_result(client):
    data = load("nir_peach")
    calibration = calibrate(client, part(data, slice(40)), method={"name": "pls"})
    prediction = predict(client, calibration, part(data, slice(40, None)))
    assert codes(calibration["warnings"]) & {"weak_model", "no_predictive_power"}
    assert all(result["verdict"] != "ok" for result in prediction["results"])


def test_more_components_than_samples_is_a_422(client):
    spectra = part(load("nir_gasoline"), slice(20))
    response = post_calibration(client, spectra, method={"name": "pls", "components": 25})
    assert (response.status_code, response.json()["code"]) == (422, "too_many_components")
