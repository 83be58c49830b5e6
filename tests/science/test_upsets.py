"""Second-order results stay honest when the spectra are not quite what the model expects."""

import numpy as np
import pytest

from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, column, eems, predict
from tests.support.regression_trials import WITH_RBL, trial
from tests.support.trials import matrix_trial
from tests.support.upsets import moved, upset_outcomes


@pytest.mark.parametrize(
    ("upset", "seeds"),
    [
        ("emission moved by 1 nm", [5000, 5001, 5004]),
        ("both axes moved by 2 nm", [5004, 5008]),
        ("emission bands 5 % wider", [5002, 5009]),
    ],
)
def test_bands_that_moved_in_a_batch_give_no_confident_wrong_result(client, upset, seeds):
    verdicts, errors, widths = upset_outcomes(client, upset, seeds)
    assert not ((verdicts == "ok") & (errors > 2 * widths)).any()


@pytest.mark.parametrize("shift_nm", [0, 1])
def test_a_shift_is_reported_only_where_there_is_one(client, shift_nm):
    assay = random_assay(3, analytes=1, interferents=1, scatter=False)
    grid, amounts = (assay.excitation_nm, assay.emission_nm), assay.standards(6)
    standards, unknowns = moved(emission_nm=shift_nm)(assay, amounts, assay.unknowns(4))
    calibration = calibrate(client, eems(*grid, standards, amounts[:, 0], "a"))
    diagnostics = predict(client, calibration, eems(*grid, unknowns))["results"][0]["diagnostics"]
    slope = np.gradient(assay.emission[:, 0], assay.emission_nm)
    change = shift_nm * np.linalg.norm(slope) / np.linalg.norm(assay.emission[:, 0])
    assert diagnostics.get("band_shift", 0) == pytest.approx(change, rel=0.2)


@pytest.mark.parametrize("method", [{"name": "auto"}, WITH_RBL["upls"], WITH_RBL["blls"]])
def test_spikes_in_standards_and_unknowns_do_no_harm(client, method):
    verdicts, errors, widths = upset_outcomes(
        client, "two spikes in every EEM", [5008], method=method
    )
    assert (verdicts == "ok").all()
    assert (errors < 2 * widths).all()
    assert widths.max() < 0.05


def test_smoothed_noise_is_not_taken_for_misfit(client):
    _, errors, widths = upset_outcomes(client, "smoothed noise", range(5000, 5004))
    assert np.mean(errors <= widths) >= 0.85
    assert np.median(widths) < 5 * np.sqrt(np.mean(errors**2))


def test_few_excitations_do_not_pass_a_natural_matrix_as_three_interferents(client):
    _, kept, held = matrix_trial(client, (300, 430), backgrounds=0)
    assert kept.any()
    assert held[kept].all()


def test_unfolded_pls_is_not_charged_with_the_shrinkage_that_rbl_removes(client):
    assay = random_assay(7001, analytes=3, interferents=1, scatter=False, shot_noise=False)
    amounts = np.vstack([assay.rng.uniform(size=(7, 4)) * [1, 1, 1, 0], assay.unknowns(3)])
    problem = (assay.excitation_nm, assay.emission_nm), assay.measure(amounts), amounts[:, :3]
    upls, blls = (
        column(
            trial(client, *problem, np.arange(10) < 7, method=WITH_RBL[name])[1], "standard_error"
        )
        for name in ("upls", "blls")
    )
    assert np.median(upls / blls) < 1.3


def test_one_standard_allows_for_the_scatter_that_it_cannot_show(client):
    assay = random_assay(2, analytes=1, interferents=0, scatter=False, shot_noise=False)
    grid = assay.excitation_nm, assay.emission_nm
    calibration = calibrate(client, eems(*grid, assay.measure(np.ones((1, 1))), [1.0], "a"))
    (result,) = predict(client, calibration, eems(*grid, assay.measure([[0.8 * 1.015]])))["results"]
    assert "single_standard" in codes(calibration["warnings"])
    assert result["interval"][0] < 0.8 < result["interval"][1] < 0.84


@pytest.mark.parametrize(
    ("levels", "method"),
    [
        ([1.0], {"name": "auto"}),
        ([0.3, 0.6, 1], {"name": "auto"}),
        ([0.3, 0.6, 1], WITH_RBL["upls"]),
    ],
)
def test_scans_of_one_solution_do_not_pass_for_independent_standards(client, levels, method):
    assay, covered = random_assay(3, analytes=1, interferents=1, scatter=False), []
    grid = assay.excitation_nm, assay.emission_nm
    signal = np.outer(assay.excitation[:, 0], assay.emission[:, 0])
    for rng in map(np.random.default_rng, range(10)):
        prepared = np.repeat(rng.normal(levels, 0.01 * np.array(levels)), 4)
        amounts = np.append(prepared, rng.normal(0.7, 0.007, 4))
        values = rng.normal(amounts[:, None, None] * signal, 0.001 * signal.max())
        standards = eems(*grid, values[:-4], np.repeat(levels, 4), "a")
        run = predict(client, calibrate(client, standards, method=method), eems(*grid, values[-4:]))
        covered += [low <= 0.7 <= high for low, high in (r["interval"] for r in run["results"])]
    assert np.mean(covered) >= 0.85


def test_scans_of_one_solution_are_known_where_another_analyte_is_not(client):
    assay = random_assay(3, analytes=2, interferents=0, scatter=False)
    grid, rng = (assay.excitation_nm, assay.emission_nm), np.random.default_rng(0)
    levels = np.array([[0.2, 0.9], [0.6, 0.1], [1, 0.6], [0.4, 0.3]])
    known = np.repeat(levels, 4, axis=0)
    values = assay.measure(np.repeat(rng.normal(levels, 0.02 * levels), 4, axis=0))
    unknown = eems(*grid, assay.measure([[0.6, 0.5]]))

    def width(references):
        spectra = eems(*grid, values, references, "ab")
        calibration = calibrate(client, spectra, method=WITH_RBL["upls"] | {"components": 2})
        return np.ptp(predict(client, calibration, unknown)["results"][0]["interval"])

    partly = known.copy()
    partly[-4:, 1] = np.nan
    assert width(partly) == pytest.approx(width(known), rel=0.05)
