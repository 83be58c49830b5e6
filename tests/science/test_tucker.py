import numpy as np
import pytest
from tensorly.decomposition import partial_tucker
from tensorly.tenalg import multi_mode_dot

from tests.harness.calls import get, refused
from tests.support import public_data
from tests.support.arrays import arrays, planted_tucker, profiles_in
from tests.support.payloads import codes, decompose, eems

VALUES = planted_tucker(0, (7, 12, 15), (4, 2, 3))
WAYS = ["samples", "time", "mass"]


def spectra(values=VALUES):
    return arrays([("time", "s", range(12)), ("mass", None, range(15))], values)


def rebuilt(report):
    ways = [np.transpose(report["profiles"]["scores"]), *profiles_in(report)]
    reduced = [way for way, profiles in enumerate(ways) if profiles.size]
    core = np.array(report["profiles"]["core"])
    return multi_mode_dot(core, [ways[way] for way in reduced], reduced)


def test_the_stored_report_rebuilds_the_data_with_the_sizes_it_chose(api):
    values = VALUES.copy()
    values[:, 3], values[2, 5, :4] = np.nan, np.nan
    found = decompose(api, spectra(values), method={"name": "tucker"})
    assert found["method"]["sizes"] == {"samples": 4, "time": 2, "mass": 3}
    assert get(api, f"/v1/decompositions/{found['id']}")["profiles"] == found["profiles"]
    squares = (values - rebuilt(found)) ** 2
    assert found["residual_sum_of_squares"] == pytest.approx(np.nansum(squares))
    assert np.nanmean(squares) < 0.01**2
    details = found["diagnostics"]
    by_sample = [each["residual_sum_of_squares"] for each in details["samples"]]
    np.testing.assert_allclose(by_sample, np.nansum(squares, axis=(1, 2)))
    along_time, along_mass = (each["root_mean_square"] for each in details["residuals"])
    np.testing.assert_allclose(along_mass, np.sqrt(np.nanmean(squares, axis=(0, 1))))
    assert along_time[3] is None


@pytest.mark.parametrize("way", range(3))
def test_tucker2_leaves_one_way_whole_as_tensorly_does(client, way):
    method = {"name": "tucker", "model": "tucker2", "unreduced": WAYS[way], "components": 2}
    found = decompose(client, spectra(), method=method)
    reduced = [each for each in range(3) if each != way]
    (core, factors), _ = partial_tucker(VALUES, [2, 2], reduced, tol=1e-14, n_iter_max=500)
    assert np.shape(found["profiles"]["core"]) == core.shape
    np.testing.assert_allclose(rebuilt(found), multi_mode_dot(core, factors, reduced), atol=0.01)


def test_sizes_that_are_left_out_are_chosen(client):
    method = {"name": "tucker", "model": "tucker2", "sizes": {"mass": 4}}
    assert decompose(client, spectra(), method=method)["method"]["sizes"] == {"time": 2, "mass": 4}


def test_running_out_of_iterations_is_reported(client):
    values = np.where(np.random.default_rng(0).random(VALUES.shape) < 0.4, np.nan, VALUES)
    found = decompose(client, spectra(values), method={"name": "tucker", "max_iterations": 1})
    assert not found["converged"]
    assert "not_converged" in codes(found["warnings"])


def test_measured_eems_of_four_species_get_four_profiles_each_way(client):
    values, _, excitation, emission = public_data.dorrit()
    found = decompose(client, eems(excitation, emission, values), method={"name": "tucker"})
    assert found["method"]["sizes"] == {"samples": 4, "excitation": 4, "emission": 4}
    assert np.shape(found["profiles"]["emission"]) == (4, len(emission))


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ({"sizes": {"pH": 2}}, "unknown_axis", "'pH'"),
        ({"model": "tucker2", "sizes": {"samples": 2}}, "unknown_axis", "'samples'"),
        ({"model": "tucker2", "unreduced": "pH"}, "unknown_axis", "'pH'"),
        ({"unreduced": "time"}, "invalid_sizes", "tucker2"),
        ({"sizes": {"samples": 8}}, "too_many_components", "at most 7"),
        ({"components": 2, "sizes": {"mass": 5}}, "too_many_components", "at most 4"),
    ],
)
def test_sizes_that_cannot_be_are_refused(client, options, code, words):
    body = {"spectra": spectra(), "method": {"name": "tucker"} | options}
    assert words in refused(client.post("/v1/decompositions", json=body), 422, code)
