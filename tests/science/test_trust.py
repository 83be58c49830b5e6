"""Default options on measured mixtures and on varied simulated assays."""

import numpy as np
import pytest

from tests.support.assays import random_assay
from tests.support.payloads import calibrate, codes, eems
from tests.support.trials import DORRIT_ANALYTES, dorrit_alone, dorrit_trial, simulated_figures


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
