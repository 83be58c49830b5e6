"""Everything in the table of methods, on degenerate data and in other units.

One method of each family gets every case, and the others and the steps get the chief ones.
`python -m benchmarks degenerate` gives every case to all.
"""

from dataclasses import replace

import numpy as np
import pytest

from tests.harness.calls import refused
from tests.support import degenerate_trials as trials
from tests.support.degenerate import (
    BOTH_SCALES,
    EACH_SCALE,
    EVERY_CASE,
    EXTREME_SCALES,
    SPOILT_REFERENCES,
    SPOILT_SPECTRA,
)
from tests.support.payloads import calibrate, codes, post_calibration, post_prediction, predict
from tests.support.small_assays import Samples, setups

CHIEF_SPECTRA = {
    case: SPOILT_SPECTRA[case]
    for case in (
        "all zero",
        "constant",
        "all missing",
        "one sample",
        "duplicates of one",
        "one at 1e-200",
        "one channel left",
    )
}
CHIEF_CASES = CHIEF_SPECTRA | {
    case: SPOILT_REFERENCES[case]
    for case in ("references all equal", "references all zero", "one known")
}
LEADERS = {
    *("parafac-eem", "blls-eem", "upls-eem", "tucker-eem"),
    *("pls-spectrum", "mcr_als-spectrum", "pca-spectrum"),
}
CALIBRATIONS = {setup.label: setup for setup in setups("calibration")}

# One analyte is the harder trial: with two, most cases stop at the check of their ratios.
each_calibration = pytest.mark.parametrize(
    "setup", [replace(setup, analytes=1) for setup in CALIBRATIONS.values()], ids=CALIBRATIONS
)
each_decomposition = pytest.mark.parametrize(
    "setup", setups("decomposition"), ids=lambda setup: setup.label
)
each_family = pytest.mark.parametrize(
    "setup",
    [CALIBRATIONS[label] for label in ("parafac-eem", "pls-spectrum", "mcr_als-spectrum")],
    ids=lambda setup: setup.label,
)


@each_calibration
def test_a_calibration_is_right_or_refuses_in_any_unit(setup):
    trials.spoilt_standards(setup, EVERY_CASE if setup.label in LEADERS else CHIEF_CASES)
    trials.other_units(setup, EACH_SCALE if setup.label in LEADERS else BOTH_SCALES)
    if setup.layout != "array":  # with two axes, an array is read as an EEM is
        trials.odd_unknowns(setup)


@each_decomposition
def test_a_decomposition_is_finite_or_refuses_in_any_unit(setup):
    trials.spoilt_decompositions(setup, SPOILT_SPECTRA if setup.label in LEADERS else CHIEF_SPECTRA)
    trials.decompositions_in_other_units(setup, BOTH_SCALES)


@each_family
def test_one_analytes_references_may_be_degenerate_beside_anothers(setup):
    trials.spoilt_standards(setup, SPOILT_REFERENCES)


def test_a_slice_without_cells_leaves_the_equations_solvable():
    case = "one channel left"
    trials.spoilt_standards(CALIBRATIONS["parafac-cube"], {case: EVERY_CASE[case]})


@pytest.mark.parametrize("label", ["dtld-eem", "pls-spectrum", "mcr_als-kinetics"])
def test_units_near_the_limits_change_nothing_or_are_refused(label):
    trials.other_units(CALIBRATIONS[label], EXTREME_SCALES, may_refuse=True)


def test_a_resolution_refuses_references_too_small_to_square():
    setup = replace(CALIBRATIONS["mcr_als-spectrum"], use="decomposition")
    trials.decompositions_in_other_units(setup, [(1, 1e-200)], may_refuse=True)


def test_a_validation_passes_on_no_wrong_number():
    trials.spoilt_validations(CALIBRATIONS["pls-spectrum"], EVERY_CASE)


@pytest.mark.parametrize("method", ["bias", "slope_bias", "pds"])
def test_a_transfer_is_right_or_refuses(method):
    odd_one = {
        case: EVERY_CASE[case] for case in ("one constant", "one with a step", "one at 1e12")
    }
    cases = EVERY_CASE if method == "bias" else CHIEF_CASES | odd_one
    trials.spoilt_transfers(CALIBRATIONS["pls-spectrum"], method, cases)


def test_a_component_of_noise_does_not_excuse_a_foreign_spectrum():
    setup = replace(CALIBRATIONS["mcr_als-spectrum"], analytes=1)
    rng, values = np.random.default_rng(0), setup.standards.values
    amounts, shape = (rng.normal(size=size) for size in values.shape)
    faint = 1e-3 * np.outer(amounts, shape)
    calibration = trials.calibrated(setup, Samples(values + faint, setup.standards.known))
    assert calibration.report.fit.components == 2
    foreign = Samples(setup.unknowns.values + 0.1 * shape + 0.02, None)
    results = trials.results_of(setup, calibration, foreign)
    assert [result["verdict"] for result in results] == ["rejected"] * 2


@each_family
def test_the_service_names_its_refusals(client, setup):
    for standards, code in (
        (setup.standards.scaled(1e-200), "extreme_scale"),
        (setup.standards.scaled(1, 1e-200), "extreme_scale"),
        (EVERY_CASE["none known"](setup.standards), "no_references"),
    ):
        refused(post_calibration(client, setup.spectra(standards), **setup.options), 422, code)


@each_family
def test_a_dead_scan_is_rejected_though_a_blank_gives_it_a_shape(client, setup):
    def with_blank(samples, blank):
        values = np.concatenate([samples.values, [blank]])
        spectra = setup.spectra(Samples(values, samples.known[[*range(len(values) - 1), 0]]))
        spectra["samples"][-1]["role"] = "solvent_blank"
        return spectra

    blank = 1e-3 * setup.unknowns.values[1]
    calibration = calibrate(client, with_blank(setup.standards, blank), **setup.options)
    unknowns = Samples(np.array([0 * blank, setup.unknowns.values[1]]), setup.unknowns.known)
    dead, _, *sound = predict(client, calibration, setup.spectra(unknowns))["results"]
    assert (dead["verdict"], dead["reported"]) == ("rejected", None)
    assert "empty_spectrum" in codes(dead["reasons"])
    assert [each["concentration"] for each in sound] == pytest.approx(unknowns.known[1], abs=0.02)
    lost_blank = post_prediction(client, calibration, with_blank(unknowns, np.nan * blank))
    assert "solvent blanks" in refused(lost_blank, 422, "empty_spectrum")
