from dataclasses import replace

import numpy as np
import pytest

from app.solvers.reaction_simulation import reaction
from app.solvers.simulation import gaussian
from tests.harness.calls import get, refused
from tests.support.payloads import (
    calibrate,
    codes,
    column,
    created,
    one_way,
    post_calibration,
    predict,
    validate,
)
from tests.support.reactions import (
    SPECIES,
    delivered,
    follower,
    kinetic,
    mcr,
    references_at,
    timed_spectra,
)

FIRST = reaction(0, channels=60)
NEXT = reaction(1, (0.5, 0.15), channels=60, initial=(0.9,))
KINETIC = kinetic(initial={"A": 1})


@pytest.fixture(scope="module")
def follow():
    return follower(timed_spectra(FIRST), KINETIC)


def test_a_resolved_batch_follows_the_next_one_spectrum_at_a_time(api):
    calibration = calibrate(api, timed_spectra(FIRST) | {"units": {"A": "mM"}}, method=KINETIC)
    assert [(a["name"], a["unit"]) for a in calibration["analytes"]] == [(n, "mM") for n in "ABC"]
    assert calibration["fit"]["rate_constants"][0]["value"] == pytest.approx(0.8, rel=0.01)
    assert get(api, f"/v1/calibrations/{calibration['id']}") == calibration
    spectra = timed_spectra(NEXT, NEXT.concentrations)
    together = column(predict(api, calibration, spectra), "estimate").reshape(-1, 3)
    # With no wait at all, only an answer that needed no worker is a 201.
    url = f"/v1/calibrations/{calibration['name']}/predictions?wait=0"
    alone = created(
        api.post(url, json={"spectra": spectra | {"samples": spectra["samples"][30:31]}})
    )
    assert column(alone, "concentration") == pytest.approx(together[30])
    assert [r["recovery"]["percent"] for r in alone["results"]] == pytest.approx([100] * 3, abs=3)
    assert {result["verdict"] for result in alone["results"]} == {"ok"}


def test_it_can_be_validated_like_any_calibration(client):
    calibration = calibrate(client, timed_spectra(FIRST), method=KINETIC)
    assert validate(client, calibration, timed_spectra(NEXT, NEXT.concentrations))["passed"]


@pytest.mark.parametrize(
    ("rates", "rows", "method", "steps", "share_ok"),
    [
        ((0.8, 0.08), [], KINETIC, None, (0.95, 1)),
        ((0.8, 0.08), [], KINETIC, [{"name": "savitzky_golay", "window": 7}], (0.95, 1)),
        ((0.8, 0.08), [0, 10, 20, 35, 60, 95], mcr(), None, (0.9, 1)),
        (
            (0.8, 0.08),
            [5, 30, 60],
            kinetic(),
            [{"name": "savitzky_golay", "derivative": 1}],
            (0.9, 1),
        ),
        ((0.08, 0.8), [], KINETIC, None, (0, 0.6)),
        ((0.8, 0.8), [], mcr(closure=1, species=["A", "B", "C"]), None, (0, 0.4)),
    ],
)
def test_intervals_hold_and_ambiguity_is_not_ok(rates, rows, method, steps, share_ok):
    batch = reaction(2, rates, channels=60)
    spectra = timed_spectra(batch, references_at(batch, rows, error=0.01))
    prediction = follower(spectra, method, preprocessing=steps)(timed_spectra(NEXT))
    verdicts, holds = delivered(prediction, NEXT.concentrations)
    assert holds.mean() > 0.92
    assert share_ok[0] <= np.mean(verdicts == "ok") <= share_ok[1]


def test_names_follow_the_order_of_appearance_when_components_trade_places():
    rng = np.random.default_rng(15)
    bands = rng.uniform([0.3, 280, 12], [1, 520, 60], (3, 2, 3)).tolist()
    shape = {"bands": bands, "noise": 0.001, "channels": 30}
    batch = reaction(15, (0.34, 0.88), times=np.linspace(0, 10, 80), **shape)
    method = mcr(closure=1, species=["A", "B", "C"], unimodal=True)
    prediction = follower(timed_spectra(batch), method)(timed_spectra(batch))
    assert column(prediction, "estimate", "A")[0] == pytest.approx(1, abs=0.05)
    assert delivered(prediction, batch.concentrations)[1].mean() > 0.92


def test_a_rising_residual_warns_of_a_new_species_and_then_rejects(follow):
    stranger = np.outer(np.geomspace(1e-4, 0.3, 100), gaussian(NEXT.wavelength_nm, 490, 25))
    prediction = follow(timed_spectra(replace(NEXT, values=NEXT.values + stranger)))
    results = prediction["results"][::3]
    assert [results[row]["verdict"] for row in (5, 60, 99)] == ["ok", "warning", "rejected"]
    assert all("new_species" in codes(result["reasons"]) for result in results[55:])
    rising = [results[row]["diagnostics"]["q_residual"] for row in (5, 60, 99)]
    assert rising == sorted(rising)
    assert delivered(prediction, NEXT.concentrations)[1].mean() > 0.92


def test_gaps_blanks_and_wild_spectra_get_their_verdicts(follow):
    values = np.tile(NEXT.values[30], (6, 1))
    values[0, 20:25] = values[1, :30] = np.nan
    values[2] = np.random.default_rng(0).normal(scale=0.002, size=values.shape[1])
    values[3], values[4], values[5] = 1e45 * values[3] ** 2, -values[4], 0
    results = follow(one_way(NEXT.wavelength_nm, values))["results"][1::3]
    assert [r["verdict"] for r in results] == ["warning", "rejected", "ok", *["rejected"] * 3]
    assert codes(results[0]["reasons"]) == {"missing_cells"}
    assert results[0]["estimate"] == pytest.approx(NEXT.concentrations[30, 1], abs=0.01)
    assert "too_many_missing_cells" in codes(results[1]["reasons"])
    assert results[2]["qualifier"] == "<LOD"
    assert codes(results[5]["reasons"]) == {"empty_spectrum"}


def test_diluted_mixtures_without_times_calibrate_one_analyte_among_others():
    rng = np.random.default_rng(0)
    amounts = rng.uniform(0, 1, (60, 3))
    values = amounts @ FIRST.spectra.T + rng.normal(0, 0.002, (60, 60))
    known = np.where([False, True, False], 10 * amounts, np.nan)
    standards = one_way(FIRST.wavelength_nm, values[:20], known, SPECIES[:3], dilution=[10.0] * 20)
    prediction = follower(standards, mcr())(one_way(FIRST.wavelength_nm, values[20:]))
    assert {result["analyte"] for result in prediction["results"]} == {"B"}
    assert column(prediction, "estimate") == pytest.approx(amounts[20:, 1], abs=0.01)


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"method": kinetic()}, "no_references"),
        ({"method": mcr(closure=1, components=4)}, "collapsed_component"),
        ({"method": kinetic("A->B", initial={"A": 1})}, "poor_fit"),
        ({"method": KINETIC, "preprocessing": [{"name": "snv"}]}, "step_method_mismatch"),
    ],
)
def test_a_resolution_that_gives_no_honest_concentration_is_refused(client, options, code):
    spectra = timed_spectra(reaction(0, times=np.linspace(0, 4, 20) ** 2, channels=20))
    refused(post_calibration(client, spectra, **options), 422, code)
