import json
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import InvalidInput
from app.solvers.columns import congruence
from app.solvers.reaction_simulation import DISTINCT_BANDS, elution, reaction
from tests.harness.calls import refused
from tests.support import public_data
from tests.support.payloads import codes, decompose
from tests.support.reactions import (
    kinetic,
    matched_congruences,
    mcr,
    measured_runs,
    profile,
    references_at,
    resolved,
    runs,
    timed_spectra,
    with_pure,
)

BATCH = reaction(0, channels=40)
PEAKS = elution(2, channels=40)


def test_pca_finds_the_rank_and_accounts_for_its_residuals(client):
    found = decompose(client, timed_spectra(BATCH), method={"name": "pca"})
    left = np.sum(np.linalg.svd(BATCH.values, compute_uv=False)[3:] ** 2)
    assert (found["rank"], found["components"], found["method"]["components"]) == (3, 3, 3)
    assert found["residual_sum_of_squares"] == pytest.approx(left)
    assert found["lack_of_fit_percent"] == pytest.approx(
        100 * np.sqrt(left / np.sum(BATCH.values**2))
    )
    residuals = BATCH.values - profile(found, "scores") @ profile(found, "spectra").T
    by_sample = [each["residual_sum_of_squares"] for each in found["diagnostics"]["samples"]]
    (along,) = found["diagnostics"]["residuals"]
    assert by_sample == pytest.approx(np.sum(residuals**2, axis=1))
    assert along["root_mean_square"] == pytest.approx(np.sqrt(np.mean(residuals**2, axis=0)))
    assert found["diagnostics"]["noise"] == pytest.approx(0.002, rel=0.05)


def test_steps_apply_and_centring_takes_the_closed_dimension_away(client):
    steps = [{"name": "ranges", "ranges": [[300, 500]]}, {"name": "centre"}]
    found = decompose(client, timed_spectra(BATCH), method={"name": "pca"}, preprocessing=steps)
    assert (found["rank"], [step["name"] for step in found["preprocessing"]]) == (
        2,
        ["ranges", "centre"],
    )
    assert 300 <= min(found["profiles"]["axis"]) < max(found["profiles"]["axis"]) <= 500


def test_efa_gives_each_run_its_windows(client):
    two = replace(
        PEAKS, values=PEAKS.values - np.outer(PEAKS.concentrations[:, 2], PEAKS.spectra[:, 2])
    )
    found = decompose(client, runs(PEAKS, two), method={"name": "efa"})
    first, second = found["diagnostics"]["efa"]
    assert (len(first["windows"]), len(second["windows"]), len(first["forward"])) == (3, 2, 5)
    for window, amounts in zip(first["windows"], PEAKS.concentrations.T, strict=True):
        inside = (PEAKS.times >= window["first_time"]) & (PEAKS.times <= window["last_time"])
        assert amounts[~inside].max() < 0.15 * amounts.max()
        assert amounts[inside].min() > 1e-3 * amounts.max()


@pytest.mark.parametrize("name", ["jade", "fastica"])
def test_ica_has_a_fixed_sign_and_order_and_says_what_it_assumes(client, name):
    batch = reaction(0, bands=DISTINCT_BANDS)
    spectra = timed_spectra(batch)
    found = decompose(client, spectra, method={"name": name})
    assert congruence(batch.spectra, profile(found, "spectra")).diagonal().min() > 0.9
    assert (found["scale"], codes(found["warnings"])) == ("relative", {"assumes_independence"})
    again = resolved(spectra | {"samples": spectra["samples"][::-1]}, {"name": name})
    np.testing.assert_allclose(profile(again, "spectra"), profile(found, "spectra"), atol=1e-5)


@pytest.mark.parametrize("start", ["efa", "purest_variables", "purest_spectra", "jade", "fastica"])
def test_every_start_reaches_a_unique_solution(start):
    batch = reaction(0, bands=DISTINCT_BANDS, channels=60)
    found = resolved(timed_spectra(batch), mcr(start=start, closure=1))
    assert (found["scale"], found["converged"], found["warnings"]) == ("absolute", True, [])
    np.testing.assert_allclose(profile(found, "scores"), batch.concentrations, atol=0.03)


@pytest.mark.parametrize("options", [{"closure": 1}, {"closure": 1, "unimodal": True}, {}])
def test_an_ambiguous_answer_says_so_and_its_bands_hold_the_truth(client, options):
    batch = reaction(1, (0.8, 0.8), channels=40)
    found = decompose(client, timed_spectra(batch), method=mcr(**options))
    truth = batch.concentrations * (1 if options else np.linalg.norm(batch.spectra, axis=0))
    lower, upper = (np.transpose(found["profiles"]["score_bands"][e]) for e in ("lower", "upper"))
    assert codes(found["warnings"]) == {"rotational_ambiguity"}
    assert np.abs(profile(found, "scores") - truth).max() > 0.05 * truth.max()
    assert np.maximum(lower - truth, truth - upper).max() < 0.015 * truth.max()


def test_zero_windows_name_the_species_and_remove_the_ambiguity():
    absent = [("late", 0, 4.2), ("early", 5.8, 10), ("middle", 0, 2.4), ("middle", 7.6, 10)]
    windows = [{"species": name, "times": times} for name, *times in absent]
    free, found = (resolved(timed_spectra(PEAKS), mcr(zero_windows=w)) for w in ([], windows))
    assert [each["name"] for each in found["profiles"]["species"]] == ["late", "early", "middle"]
    assert (
        congruence(PEAKS.spectra[:, [2, 0, 1]], profile(found, "spectra")).diagonal().min() > 0.999
    )
    assert not profile(found, "scores")[PEAKS.times <= 4.2, 0].any()
    assert found["ambiguity_percent"] < 10 < free["ambiguity_percent"]


def test_noisy_known_spectra_are_held_and_their_concentrations_fix_the_scale():
    pure = 2 * BATCH.spectra.T[:2] + np.random.default_rng(0).normal(0, 0.002, (2, 40))
    spectra = with_pure(timed_spectra(BATCH), pure, concentrations=[{"A": 2}, {}])
    found = resolved(spectra, mcr(known_spectra={"B": "pure1", "A": "pure0"}))
    assert congruence(pure.T[:, ::-1], profile(found, "spectra")).diagonal() == pytest.approx(1)
    assert [each["scale"] for each in found["profiles"]["species"]] == [
        "relative",
        "absolute",
        "relative",
    ]
    assert profile(found, "scores")[0, 1] == pytest.approx(1, abs=0.01)
    assert (found["scale"], len(found["profiles"]["sample_ids"])) == ("mixed", 100)
    assert "poor_fit" not in codes(found["warnings"])


def test_references_settle_the_rotation_and_get_recoveries(client):
    batch = reaction(1, (0.8, 0.8), channels=40, initial=(5e-5,))
    known = references_at(batch, [15, 25, 35, 45, 55, 70])
    found = decompose(client, timed_spectra(batch, known), method=mcr())
    np.testing.assert_allclose(profile(found, "scores"), batch.concentrations, atol=0.03 * 5e-5)
    large = [each for each in found["diagnostics"]["recoveries"] if each["reference"] > 1e-5]
    assert [each["percent"] for each in large] == pytest.approx([100] * len(large), abs=3)
    assert (found["scale"], len(found["diagnostics"]["recoveries"])) == ("absolute", 18)


@pytest.mark.parametrize(
    ("spectra", "method", "code"),
    [
        (timed_spectra(BATCH), mcr(components=2), "unresolved_species"),
        (timed_spectra(BATCH), mcr(components=4), "collapsed_component"),
        (timed_spectra(BATCH), mcr(components=4), "ambiguity_not_measured"),
        (timed_spectra(BATCH), mcr(max_iterations=2), "not_converged"),
        (runs(BATCH, replace(BATCH, values=2 * BATCH.values)), mcr(closure=1), "poor_fit"),
        (timed_spectra(BATCH, references_at(BATCH, [15])), mcr(), "unidentified_species"),
        (timed_spectra(BATCH, BATCH.concentrations[::-1]), kinetic(), "references_disagree"),
    ],
)
def test_what_cannot_be_trusted_is_warned_of(spectra, method, code):
    assert code in codes(resolved(spectra, method)["warnings"])


def test_a_derivative_frees_the_spectra_and_normalising_is_warned_of():
    spectra, derivative = (
        timed_spectra(BATCH),
        {"name": "savitzky_golay", "window": 5, "derivative": 1},
    )
    found = resolved(spectra, mcr(closure=1), preprocessing=[derivative])
    assert found["method"]["nonnegative_spectra"] is False
    assert "poor_fit" not in codes(found["warnings"])
    found = resolved(spectra, mcr(components=3), preprocessing=[{"name": "snv"}])
    assert "normalised_spectra" in codes(found["warnings"])


def test_missing_cells_and_a_spoilt_spectrum_do_not_derail_a_fit():
    values = BATCH.values.copy()
    values[np.random.default_rng(0).random(values.shape) < 0.02] = values[:, 7] = np.nan
    values[30] += np.random.default_rng(1).normal(0, 0.02, 40)
    found = resolved(timed_spectra(replace(BATCH, values=values)), kinetic())
    assert found["rate_constants"][0]["value"] == pytest.approx(0.8, rel=0.02)
    assert len(found["profiles"]["axis"]) == 39
    assert [s["sample_id"] for s in found["diagnostics"]["samples"] if s["outlier"]] == ["s30"]


@pytest.mark.parametrize(("options", "least"), [({}, 0.998), ({"unimodal": True}, 0.999)])
def test_two_measured_runs_give_both_pesticides(client, options, least):
    data = public_data.load("kin_hplc_pesticides")
    spectra = with_pure(measured_runs([data["X"], data["X_run2"]]), data["pure_spectra"])
    method = mcr(components=3, compare_with=["pure0", "pure1"], **options)
    found = decompose(client, spectra, method=method)
    alike = matched_congruences(data["pure_spectra"].T, profile(found, "spectra"))
    assert [each["congruence"] for each in found["diagnostics"]["matches"]] == pytest.approx(alike)
    assert alike.min() > least


def test_the_toolbox_example_has_four_species_and_reaches_its_floor():
    found = resolved(measured_runs([public_data.load("kin_als2004")["X"]]), mcr())
    assert found["components"] == 4
    assert 1.66 < found["lack_of_fit_percent"] < 1.70


SMALL = timed_spectra(reaction(0, times=np.arange(12.0), channels=8))
UNTIMED = SMALL | {"samples": [each | {"time": None} for each in SMALL["samples"]]}


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"method": mcr(components=9)}, "too_many_components"),
        ({"method": mcr(components=1, species=["A", "B"])}, "too_many_species"),
        ({"method": mcr(unimodal=["X"])}, "unknown_species"),
        ({"method": mcr(known_spectra={"A": "nowhere"})}, "unknown_sample"),
        ({"method": mcr(closure={"other": 1})}, "unknown_group"),
        ({"method": mcr(zero_windows=[{"species": "A", "times": [50, 60]}])}, "invalid_window"),
        ({"method": kinetic("A+B->C")}, "invalid_scheme"),
        ({"method": kinetic(method={"components": 2})}, "scheme_mismatch"),
        ({"method": kinetic("A->C, B->C")}, "unreachable_species"),
        ({"method": kinetic(start_time=10)}, "too_few_spectra"),
        (
            {
                "method": kinetic(),
                "spectra": timed_spectra(BATCH, group=list(map(str, range(100)))),
            },
            "too_many_runs",
        ),
        (
            {
                "method": mcr(known_spectra={"A": "pure0"}),
                "spectra": with_pure(SMALL, np.zeros((1, 8))),
            },
            "empty_spectrum",
        ),
        ({"method": kinetic(), "spectra": UNTIMED}, "missing_time"),
        (
            {"method": kinetic(), "spectra": SMALL | {"units": {"A": "mM", "B": "M"}}},
            "unit_mismatch",
        ),
        ({"spectra": SMALL | {"signal": "transmittance"}}, "signal_mismatch"),
        ({"spectra": measured_runs(np.ones((1, 5, 5)))}, "no_signal"),
        ({"preprocessing": [{"name": "centre"}]}, "step_method_mismatch"),
        ({"preprocessing": [{"name": "to_absorbance"}]}, "cannot_preprocess"),
    ],
)
def test_what_cannot_be_resolved_is_refused_by_name(client, changes, code):
    body = {"spectra": SMALL, "method": mcr()} | changes
    refused(client.post("/v1/decompositions", json=body), 422, code)


@given(
    seed=st.integers(0, 1000),
    shape=st.sampled_from([(3, 2), (4, 9), (9, 3), (9, 9)]),
    spoil=st.sampled_from(
        [np.negative, np.round, np.ones_like, lambda x: x[[0] * len(x)], lambda x: 1e40 * x]
    ),
    method=st.sampled_from(
        [
            *({"name": name} for name in ("pca", "efa", "jade")),
            mcr(components=2, closure=1e-30, unimodal=True, max_iterations=5),
            mcr(known_spectra={"A": "s0"}, max_iterations=5),
            kinetic("A->B"),
        ]
    ),
)
def test_degenerate_series_give_finite_numbers_or_a_refusal(seed, shape, spoil, method):
    values = spoil(np.random.default_rng(seed).normal(0.3, 0.3, shape))
    with suppress(InvalidInput):
        json.dumps(resolved(measured_runs([values]), method), allow_nan=False)
