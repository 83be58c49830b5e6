from dataclasses import replace

import numpy as np
import pytest

from app.solvers.columns import congruence
from app.solvers.reaction_simulation import DISTINCT_BANDS, OVERLAPPING_BANDS, PAPER_RATES, reaction
from tests.harness.calls import get, listed
from tests.support import public_data
from tests.support.payloads import codes, decompose, one_way
from tests.support.reactions import (
    constants,
    kinetic,
    profile,
    references_at,
    resolved,
    runs,
    timed_spectra,
    with_pure,
)


def rates_of(report):
    return constants(report["rate_constants"])


@pytest.mark.parametrize("rates", PAPER_RATES)
def test_the_papers_experiments_give_their_constants_and_spectra(client, rates):
    batch = reaction(0, rates)
    found = decompose(client, timed_spectra(batch), method=kinetic())
    assert (found["rank"], found["scale"], found["warnings"]) == (3, "relative", [])
    assert rates_of(found) == pytest.approx(rates, rel=0.02)
    assert congruence(batch.spectra, profile(found, "spectra")).diagonal().min() >= 0.999


def test_a_fit_is_stored_and_listed_without_its_arrays(api):
    found = decompose(api, timed_spectra(reaction(0, channels=20)), method=kinetic())
    assert get(api, f"/v1/decompositions/{found['id']}") == found
    (item,) = [each for each in listed(api, "decompositions") if each["id"] == found["id"]]
    assert [(k["name"], k["step"]) for k in item["rate_constants"]] == [
        ("k1", "A->B"),
        ("k2", "B->C"),
    ]
    assert item["time_unit"] == "min"
    assert not {"profiles", "diagnostics"} & set(item)


def test_the_measured_two_step_reaction_gives_its_constants(client):
    data = public_data.load("kin_bijlsma")
    spectra = one_way(data["axis"], data["X"], time=(data["time"] / 60).tolist())
    steps = [{"name": "ranges", "ranges": [[300, 500]]}]
    found = decompose(client, spectra, method=kinetic(), preprocessing=steps)
    assert rates_of(found) == pytest.approx([0.31, 0.026], rel=0.015)
    assert (found["rank"], len(found["profiles"]["axis"])) == (3, 201)
    assert found["lack_of_fit_percent"] <= 0.05


def test_slow_first_leads_where_it_can_and_a_known_spectrum_settles_it(client):
    batch = reaction(1, (0.08, 0.8), bands=DISTINCT_BANDS)
    found = decompose(client, timed_spectra(batch), method=kinetic())
    assert rates_of(found) == pytest.approx([0.08, 0.8], rel=0.02)
    (swapped,) = found["alternatives"]
    assert constants(swapped) == pytest.approx(rates_of(found)[::-1], rel=1e-3)
    assert codes(found["warnings"]) == {"ambiguous_kinetics"}
    assert found["ambiguity_percent"] > 50

    spectra = with_pure(timed_spectra(batch), 300 * batch.spectra.T[1:2])
    found = resolved(spectra, kinetic(method={"known_spectra": {"B": "pure0"}}))
    assert rates_of(found) == pytest.approx([0.08, 0.8], rel=0.02)
    assert (found["alternatives"], found["warnings"]) == ([], [])


@pytest.mark.parametrize(("rates", "baseline"), [((0.8, 0.08), 0), ((0.08, 0.8), -0.009)])
def test_only_a_spectrum_below_the_baseline_rules_an_order_out(rates, baseline):
    batch = reaction(2, rates, channels=40, noise=2e-4)
    found = resolved(timed_spectra(replace(batch, values=batch.values + baseline)), kinetic())
    assert rates_of(found) == pytest.approx(rates, rel=0.02)
    (other,) = found["diagnostics"]["alternatives"]
    assert other["has_negative_spectra"] == (rates[0] > rates[1])


def test_standard_errors_match_the_scatter_of_repeated_batches():
    batches = (reaction(seed, (0.3,), scheme="A->B", channels=15, noise=0.01) for seed in range(25))
    found = [
        resolved(timed_spectra(each), kinetic("A->B"))["rate_constants"][0] for each in batches
    ]
    scores = (constants(found) - 0.3) / constants(found, "standard_error")
    assert 0.65 < np.sqrt(np.mean(scores**2)) < 1.35


def test_parallel_steps_are_open_until_references_split_them():
    batch, method = reaction(0, (0.3, 0.1), scheme="A->B, A->C", channels=30), kinetic("A->B, A->C")
    found = resolved(timed_spectra(batch), method)
    assert [each["standard_error"] for each in found["rate_constants"]] == [None, None]
    assert codes(found["warnings"]) >= {"undetermined_constants", "collapsed_component"}
    assert found["diagnostics"]["relaxation_rates"] == pytest.approx([0.4], rel=0.01)

    found = resolved(timed_spectra(batch, references_at(batch, [99], [1, 2])), method)
    assert rates_of(found) == pytest.approx([0.3, 0.1], rel=0.01)
    assert (found["scale"], codes(found["warnings"])) == ("absolute", {"collapsed_component"})


def test_a_reversible_step_is_determined_by_runs_from_both_sides():
    both = [
        reaction(0, (0.3, 0.1), scheme="A<->B", initial=c, channels=30) for c in [(1, 0), (0, 2)]
    ]
    method = kinetic("A<->B", initial={"A": 1, "B": 0.0}, initial_by_group={"run1": {"B": 2}})
    found = resolved(runs(*both), method)
    assert rates_of(found) == pytest.approx([0.3, 0.1], rel=0.01)
    assert not found["warnings"]


def test_runs_of_unknown_size_share_their_constants():
    batches = [reaction(seed, initial=(size,), channels=30) for seed, size in enumerate([2, 5])]
    found = resolved(runs(*batches), kinetic())
    assert rates_of(found) == pytest.approx([0.8, 0.08], rel=0.01)
    assert profile(found, "scores")[::100, 0] == pytest.approx([1, 2.5], rel=0.01)


def test_units_order_dilution_and_a_clock_change_nothing():
    batch = reaction(3, channels=30, initial=(2e-6,))
    order, dilution = np.random.default_rng(0).permutation(100), np.tile([1.0, 2.0], 50)
    sent = replace(
        batch,
        times=1.7e9 + 60 * batch.times[order],
        values=1e9 * batch.values[order] / dilution[:, None],
    )
    spectra = timed_spectra(sent, dilution=dilution.tolist()) | {"units": {"A": "mol/L"}}
    found = resolved(spectra, kinetic(initial={"A": 2e-6}))
    assert 60 * rates_of(found) == pytest.approx([0.8, 0.08], rel=0.01)
    np.testing.assert_allclose(profile(found, "scores"), batch.concentrations[order], atol=1e-8)
    assert {each["unit"] for each in found["profiles"]["species"]} == {"mol/L"}


def test_a_product_without_a_spectrum_collapses_unless_it_is_declared():
    bands = (OVERLAPPING_BANDS[0], ((0, 300, 10),))
    spectra = timed_spectra(reaction(0, (0.3,), scheme="A->B", bands=bands, channels=30))
    species = resolved(spectra, kinetic("A->B"))["profiles"]["species"]
    assert [each["collapsed"] for each in species] == [False, True]
    found = resolved(spectra, kinetic("A->B", silent=["B"]))
    assert (found["components"], found["warnings"]) == (1, [])
    assert rates_of(found) == pytest.approx([0.3], rel=0.01)


def test_a_wrong_scheme_is_not_passed_off_as_a_fit():
    found = resolved(timed_spectra(reaction(0, channels=30)), kinetic("A->B"))
    assert codes(found["warnings"]) >= {"poor_fit", "unresolved_species"}
