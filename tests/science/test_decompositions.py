import numpy as np
import pytest

from tests.support import public_data
from tests.support.assays import random_assay, worst_congruence
from tests.support.payloads import codes, decompose, eems, one_way


def measured(seed, species, count=8, **options):
    assay = random_assay(seed, analytes=species, interferents=0, **options)
    return assay, eems(assay.excitation_nm, assay.emission_nm, assay.measure(assay.unknowns(count)))


def test_amino_acids_give_the_published_fit(client):
    data = public_data.load("eem_amino")
    found = decompose(
        client,
        eems(data["excitation"], data["emission"], data["X"]),
        method={"name": "parafac", "components": 3},
        scatter="none",
    )
    total = (data["X"].astype(float) ** 2).sum()
    assert 1 - np.sqrt(found["residual_sum_of_squares"] / total) == pytest.approx(
        0.974951, abs=5e-7
    )
    assert found["explained_variance_percent"] == pytest.approx(99.937, abs=5e-4)
    assert found["core_consistency"] == pytest.approx(99.8, abs=0.1)
    peaks = data["emission"][np.argmax(found["profiles"]["emission"], axis=1)]
    assert sorted(peaks) == [286, 305, 358]


@pytest.mark.parametrize("name", ["parafac", "swanrf", "atld", "dtld"])
def test_the_count_and_the_profiles_are_found_under_scatter(client, name):
    assay, spectra = measured(2, 3, scatter=True)
    found = decompose(client, spectra, method={"name": name})
    assert (found["components"], found["method"]["components"], found["converged"]) == (3, 3, True)
    assert found["scatter"]["rayleigh_1"]
    first, second = (np.transpose(found["profiles"][way]) for way in ("excitation", "emission"))
    assert worst_congruence(first, second, assay.excitation, assay.emission) > 0.98


def test_measured_mixtures_of_four_species_get_four_components(client):
    values, _, excitation, emission = public_data.dorrit()
    found = decompose(client, eems(excitation, emission, values))
    assert found["components"] == 4
    assert found["diagnostics"]["split_half_congruence"] > 0.95


def test_what_lies_under_an_explicit_band_changes_nothing(client):
    assay, _ = measured(3, 2, scatter=False)
    ex, em, values = assay.excitation_nm, assay.emission_nm, assay.measure(assay.unknowns(5))
    spoilt = values + 1e6 * (np.abs(em - ex[:, None]) <= 10)
    clean, dirty = (
        decompose(client, eems(ex, em, each), scatter={"rayleigh_1": [-10, 10]})
        for each in (values, spoilt)
    )
    assert clean["profiles"] == dirty["profiles"]


def test_spare_components_are_warned_of_and_a_scan_shows_why(client):
    spectra = measured(4, 2, count=16, scatter=False)[1]
    found = decompose(client, spectra, method={"name": "parafac", "components": 4, "scan_up_to": 4})
    assert "unstable_profiles" in codes(found["warnings"])
    scan = found["diagnostics"]["scan"]
    assert [each["components"] for each in scan] == [1, 2, 3, 4]
    assert scan[1]["core_consistency"] > 99
    assert not decompose(client, spectra)["warnings"]


def test_an_outlying_spectrum_is_named(client):
    spectra = measured(5, 2, count=10, scatter=False)[1]
    odd = np.array(spectra["samples"][3]["values"])
    spectra["samples"][3]["values"] = np.minimum(odd, 0.5 * odd.max()).tolist()  # saturated
    found = decompose(client, spectra, method={"name": "parafac", "components": 2})
    assert [s["sample_id"] for s in found["diagnostics"]["samples"] if s["outlier"]] == ["s3"]


@pytest.mark.parametrize(
    ("spectra", "components", "code"),
    [
        (eems([1, 2, 3], [1, 2, 3], np.ones((2, 3, 3))), 1, "no_signal"),
        (eems([1, 2, 3], [1, 2, 3], np.full((2, 3, 3), np.nan)), 1, "empty_spectrum"),
        (eems([1, 2], [1, 2, 3], np.ones((2, 2, 3))), 1, "too_few_wavelengths"),
        (eems([1, 2, 3], [1, 2, 3], np.eye(3)[None]), 2, "too_many_components"),
        (one_way([1, 2, 3], np.eye(3)), 1, "method_kind_mismatch"),
    ],
)
def test_what_cannot_be_resolved_is_refused_by_name(client, spectra, components, code):
    method = {"name": "parafac", "components": components}
    body = {"spectra": spectra, "method": method, "scatter": "none"}
    response = client.post("/v1/decompositions", json=body)
    assert (response.status_code, response.json()["code"]) == (422, code)
