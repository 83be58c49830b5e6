import numpy as np
import pytest

from app.solvers.statistics.addition import fit_addition
from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, eems, post_prediction, predict

ASSAY = random_assay(3, analytes=1, interferents=1)
ADDED = np.array([0, 0.3, 0.6, 0.9])


def spectra(amounts, known=None, **fields):
    values = ASSAY.measure(amounts)
    return eems(ASSAY.excitation_nm, ASSAY.emission_nm, values, known, ["drug"], **fields)


def series(quenching, *, fraction=1.0, dilution=1.0):
    """A sample holding 0.4, and three spiked portions."""
    fractions = np.where(ADDED > 0, fraction, 1)
    amounts = np.column_stack([quenching * (0.4 * fractions + ADDED), 0.8 * fractions]) / dilution
    spikes = [{"of": "s0", "added": {"drug": a}, "sample_fraction": fraction} for a in ADDED[1:]]
    known = np.array([0.4, np.nan, np.nan, np.nan])
    return spectra(amounts, known, spike=[None, *spikes], dilution=[dilution] * 4)


@pytest.fixture(scope="module")
def calibration(client):
    known = ASSAY.standards(5)
    return calibrate(client, spectra(known, known[:, 0]))


@pytest.mark.parametrize("options", [{}, {"fraction": 0.8, "dilution": 2.0}])
def test_quenching_cancels(client, calibration, options):
    prediction = predict(client, calibration, series(0.6, **options), standard_addition=True)
    sample, *portions = prediction["results"]
    assert sample["verdict"] == "ok"
    assert abs(sample["estimate"] - 0.4) < 3 * sample["standard_error"] < 0.06
    assert sample["diagnostics"]["addition_slope"] == pytest.approx(0.6, abs=0.02)
    assert [each["recovery"]["percent"] for each in portions] == pytest.approx([60] * 3, abs=4)


def test_without_it_a_poor_spike_warns_and_widens_the_interval(client, calibration):
    sample = predict(client, calibration, series(0.6))["results"][0]
    assert sample["estimate"] == pytest.approx(0.24, abs=0.02)
    assert sample["verdict"] == "warning"
    assert codes(sample["reasons"]) == {"matrix_effect", "qc_failed"}
    assert sample["interval"][0] < 0.24 < 0.4 < sample["interval"][1]
    assert predict(client, calibration, series(1.0))["results"][0]["verdict"] == "ok"


def test_portions_that_do_not_rise_reject_the_sample(client, calibration):
    sample = predict(client, calibration, series(0.0), standard_addition=True)["results"][0]
    assert "no_addition_slope" in codes(sample["reasons"])


def test_a_series_that_cannot_work_is_refused(client, calibration):
    uneven, alone = series(0.6), series(0.6)
    uneven["samples"][2]["dilution"] = 5
    del alone["samples"][1:]
    for body, code in ((uneven, "uneven_portions"), (alone, "no_spiked_portions")):
        assert (
            post_prediction(client, calibration, body, standard_addition=True).json()["code"]
            == code
        )


def test_the_standard_error_is_that_of_repeated_series():
    rng, errors = np.random.default_rng(0), np.full(4, 0.005)
    fits = [
        fit_addition(
            rng.normal(0.6 * (0.4 + ADDED), errors), errors, fractions=np.ones(4), added=ADDED
        )
        for _ in range(400)
    ]
    claimed = np.median([fit.standard_error for fit in fits])
    assert np.std([fit.concentration for fit in fits]) == pytest.approx(claimed, rel=0.12)
