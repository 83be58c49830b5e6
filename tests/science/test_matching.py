"""Spectra are matched to a calibration by wavelength, signal and unit."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from app.solvers.simulation import nir_mixtures, swanrf_paper
from tests.support.payloads import calibrate, column, eems, one_way, post_prediction, predict

DRAWN = nir_mixtures(0, 64)
AXIS, UNKNOWNS = DRAWN.wavelength_nm, DRAWN.values[60:]


@pytest.fixture(scope="module")
def calibration(client):
    standards = one_way(AXIS, DRAWN.values[:60], DRAWN.concentrations[:60, 0], ["fat"])
    labels = {"signal": "absorbance", "units": {"fat": "mg/L"}}
    return calibrate(client, standards | labels, method={"name": "pls"})


def on(axis):
    return CubicSpline(AXIS, UNKNOWNS, axis=1)(axis)


WAVENUMBERS = np.linspace(1e7 / AXIS[-1], 1e7 / AXIS[0], 900)
WIDER = np.r_[AXIS[0] - 4, AXIS, AXIS[-1] + 4]


@pytest.mark.parametrize(
    ("spectra", "tolerance"),
    [
        (one_way(AXIS[::-1], UNKNOWNS[:, ::-1]), 1e-12),
        (one_way(WIDER, on(WIDER)), 1e-9),
        (one_way(1e7 / AXIS, UNKNOWNS, axis_unit="cm-1"), 1e-12),
        (one_way(AXIS, 100 * 10**-UNKNOWNS) | {"signal": "Transmittance percent"}, 1e-9),
        (one_way(AXIS + 0.7, on(AXIS + 0.7)), 0.02),
        (one_way(WAVENUMBERS, on(1e7 / WAVENUMBERS), axis_unit="cm-1"), 0.02),
    ],
    ids=["reversed", "wider", "wavenumbers", "transmittance", "shifted", "other-grid"],
)
def test_the_same_spectra_in_another_form_give_the_same_answer(
    client, calibration, spectra, tolerance
):
    expected = column(predict(client, calibration, one_way(AXIS, UNKNOWNS)), "estimate")
    found = predict(client, calibration, spectra)
    np.testing.assert_allclose(column(found, "estimate"), expected, atol=tolerance)
    assert all(result["verdict"] != "rejected" for result in found["results"])


GAPPED = np.r_[:100, 120 : len(AXIS)]


@pytest.mark.parametrize(
    ("spectra", "code", "named"),
    [
        (one_way(AXIS[5:], UNKNOWNS[:, 5:]), "range_not_covered", "1100"),
        (one_way(AXIS[GAPPED], UNKNOWNS[:, GAPPED]), "range_not_covered", "gap"),
        (one_way(AXIS, UNKNOWNS, axis_unit="cm-1"), "range_not_covered", "4003"),
        (one_way(AXIS, UNKNOWNS, axis_unit="index"), "axis_unit_mismatch", "index"),
        (one_way(AXIS, UNKNOWNS) | {"signal": "reflectance"}, "signal_mismatch", "reflectance"),
        (one_way(AXIS, UNKNOWNS) | {"units": {"fat": "mmol/L"}}, "unit_mismatch", "mmol/L"),
        (eems([1, 2], [3, 4], np.ones((1, 2, 2))), "kind_mismatch", "eem"),
    ],
)
def test_spectra_that_do_not_fit_are_refused_with_the_reason(
    client, calibration, spectra, code, named
):
    response = post_prediction(client, calibration, spectra)
    assert (response.status_code, response.json()["code"]) == (422, code)
    assert named in response.json()["detail"]


@pytest.mark.parametrize(("unit", "factor"), [("µg/mL", 1), ("ug/L", 1e3), ("g/100 mL", 1e-4)])
def test_known_values_in_another_unit_are_converted(client, calibration, unit, factor):
    spectra = one_way(AXIS, UNKNOWNS, factor * DRAWN.concentrations[60:, 0], ["fat"])
    (summary,) = predict(client, calibration, spectra | {"units": {"fat": unit}})["summary"]
    assert summary["mean_recovery_percent"] == pytest.approx(100, abs=3)


def test_an_eem_on_a_reversed_and_shifted_grid(client):
    drawn = swanrf_paper(1)
    ex, em, known = drawn.excitation_nm, drawn.emission_nm, drawn.concentrations[:, :3]
    calibration = calibrate(client, eems(ex, em, drawn.values[:7], known[:7], "abc"))
    moved = CubicSpline(em, drawn.values[7:], axis=2)(em + 0.5)
    found = predict(client, calibration, eems(ex[::-1], em + 0.5, moved[:, ::-1]))
    np.testing.assert_allclose(column(found, "estimate"), known[7:].ravel(), atol=0.02)
