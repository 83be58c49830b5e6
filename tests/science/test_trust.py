"""Default options on measured mixtures and on varied simulated assays."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, column, eems, predict
from tests.support.trials import (
    DORRIT_ANALYTES,
    dorrit_alone,
    dorrit_trial,
    matrix_trial,
    simulated_figures,
)


@pytest.mark.parametrize("analyte", DORRIT_ANALYTES)
def test_measured_mixtures_in_one_request(client, analyte):
    errors, reported, _ = dorrit_trial(client, analyte, together=True)
    assert np.median(errors) <= 0.15
    assert reported.mean() >= 0.8


def test_measured_mixtures_one_at_a_time(client):
    errors, reported, covered = dorrit_alone(client)
    assert (reported & (errors <= 0.25)).sum() >= 24
    assert (reported & (errors > 0.25) & ~covered).sum() <= 2


def test_simulated_assays_get_honest_and_tight_intervals(client):
    figures = simulated_figures(client, range(8))
    assert 0.9 <= figures["coverage"] <= 0.99
    assert figures["median_width"] < 2
    assert figures["blanks_detected"] < 0.12
    assert figures["rejected"] < 0.05


@pytest.mark.parametrize(("peak_nm", "backgrounds"), [((330, 450), 0), ((275, 310), 8)])
def test_intervals_allow_for_what_a_natural_matrix_hides(client, peak_nm, backgrounds):
    _, kept, held = matrix_trial(client, peak_nm, backgrounds)
    assert (kept & ~held).sum() <= 1


def test_a_background_that_reads_as_the_analyte_is_named(client):
    calibration, *_ = matrix_trial(client, (280, 355), backgrounds=8, count=1)
    assert "analyte_in_background" in codes(calibration["warnings"])


@pytest.mark.parametrize("holes", [0, 0.3])
def test_a_finely_sampled_axis_keeps_its_result_and_its_noise(client, holes):
    assay = random_assay(1, analytes=1, interferents=1, scatter=False, shot_noise=False)
    coarse, assay.emission_nm = assay.emission_nm, np.linspace(300, 500, 401)
    assay.emission = CubicSpline(coarse, assay.emission)(assay.emission_nm)
    assay.scatter, grid = 0.0, (assay.excitation_nm, assay.emission_nm)
    amounts, truth = assay.standards(4), assay.unknowns(1)
    standards = eems(*grid, assay.measure(amounts), amounts[:, 0], "a")
    values = assay.measure(truth)
    values[assay.rng.random(values.shape) < holes] = np.nan
    found = predict(client, calibrate(client, standards, scatter="none"), eems(*grid, values))
    assert column(found, "concentration") == pytest.approx(truth[0, 0], abs=0.01)
    assert found["results"][0]["diagnostics"]["noise"] == pytest.approx(assay.noise, rel=0.1)


@pytest.mark.parametrize(("count", "swapped"), [(6, [4]), (10, [2, 7]), (10, [])])
def test_mislabelled_standards_are_named(client, count, swapped):
    assay = random_assay(count, analytes=1, interferents=0)
    truth = assay.standards(count)
    known = truth[:, 0].copy()
    known[swapped] = known[swapped[::-1]] if len(swapped) != 1 else 0.7 * known[swapped]
    standards = eems(assay.excitation_nm, assay.emission_nm, assay.measure(truth), known, "a")
    warnings = calibrate(client, standards, method={"name": "parafac"})["warnings"]
    assert ("suspect_standard" in codes(warnings)) == bool(swapped)
    named = " ".join(each["message"] for each in warnings)
    assert [row for row in range(count) if f"'s{row}'" in named] == swapped
