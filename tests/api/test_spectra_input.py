import copy
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.api import examples
from tests.harness.calls import get, refused
from tests.support.arrays import arrays
from tests.support.payloads import created, eems, one_way

EEM = {
    "kind": "eem",
    "excitation_nm": [250, 252],
    "emission_nm": [330, 332, 334],
    "samples": [
        {"id": "good", "values": [[1, 2, 3], [4, 5, 6]]},
        {"id": "P-7", "values": [[1.2, 1.9, 1.4], [1.3, None, 1.6]]},
    ],
}

ARRAY = {
    "kind": "array",
    "axes": [
        {"name": "pH", "unit": None, "points": [3, 7]},
        {"name": "time", "unit": "min", "points": [0, 1, 2]},
        {"name": "wavelength", "unit": "nm", "points": [250, 260]},
    ],
    "samples": [{"id": "P-7", "values": [[[1, 2], [3, None], [5, 6]], [[7, 8], [9, 0], [1, 2]]]}],
}

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=5,
)


def with_sample(**fields):
    return EEM | {"samples": [EEM["samples"][0], EEM["samples"][1] | fields]}


def post(client, body):
    return client.post("/v1/datasets", content=json.dumps(body))


def stored(client, body):
    return get(client, f"/v1/datasets/{created(post(client, body))['id']}/spectra")


def test_everything_said_about_the_spectra_comes_back(api):
    fields = {
        "id": "Größe/試料 '7'; --",
        "concentrations": {"a": 0.1, "b": None},
        "dilution": 2.5,
        "group": "g",
        "role": "qc",
        "instrument": "FL-1",
        "measured_at": "2026-03-01T10:00:00+02:00",
        "metadata": {"z": [1, 2.5, None, {"nul": "\0"}], "a": 10**30},
    }
    description = {"signal": "rfu", "units": {"a": "µM"}, "time_unit": "s"}
    done = dict.fromkeys(["blank_subtracted", "inner_filter_corrected", "raman_normalised"], True)
    water = {"excitation_nm": 350, "wavelength_nm": [370, 430], "values": [1, 2]}
    body = with_sample(**fields) | description | done | {"raman_scan": water}

    returned = stored(api, body)

    assert returned | {"samples": None} == body | {"samples": None}
    assert returned["samples"][1].items() >= body["samples"][1].items()
    assert stored(api, returned) == returned


@given(st.permutations(range(4)), st.permutations(range(5)), st.integers(0, 1000))
def test_values_follow_their_wavelengths_in_any_order(client, rows, columns, seed):
    excitation, emission = np.arange(250, 254), np.arange(300, 305)
    values = np.random.default_rng(seed).normal(size=(2, 4, 5)) * 10.0 ** (seed % 40 - 20)
    shuffled = eems(excitation[rows], emission[columns], values[:, rows][:, :, columns])

    returned = stored(client, shuffled)

    assert returned["excitation_nm"] == excitation.tolist()
    assert returned["emission_nm"] == emission.tolist()
    assert [sample["values"] for sample in returned["samples"]] == values.tolist()


@given(st.lists(st.integers(2, 4), min_size=2, max_size=5), st.integers(0, 1000))
def test_an_array_comes_back_with_its_points_ascending(api, shape, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(2, *shape))
    values[rng.random(values.shape) < 0.2] = np.nan
    orders = [rng.permutation(size) for size in shape]

    def spectra(points, cells):
        return arrays([(f"way {at}", "s", each) for at, each in enumerate(points)], cells)

    returned = stored(api, spectra(orders, values[np.ix_(range(2), *orders)]))

    expected = spectra(map(np.sort, orders), values)
    assert returned["axes"] == expected["axes"]
    assert [s["values"] for s in returned["samples"]] == [s["values"] for s in expected["samples"]]


@pytest.mark.parametrize(
    ("values", "code", "words"),
    [
        (np.ones((3, 2, 2)).tolist(), "shape_mismatch", "transposed"),
        (np.ones((2, 3)).tolist(), "shape_mismatch", "2 (`pH`) × 3 (`time`) × 2 (`wavelength`)"),
        (np.ones((2, 3, 2, 1)).tolist(), "shape_mismatch", "2 × 3 × 2 × 1"),
        ([[[1, 2]] * 3, [[1, 2], [3], [4, 5]]], "shape_mismatch", "rows of 1 to 2"),
        ([[[1, 2]] * 3, [[1, 2]] * 2], "shape_mismatch", "rows of 2 to 3"),
        ([[], []], "shape_mismatch", "2 × 0"),
        ([[[1, 2]] * 3, [[1, 2], 3, [4, 5]]], "invalid_request", "values[1][1]"),
        ([[[1, 2]] * 3, [[1, "2"]] * 3], "invalid_request", "values[1][0][1]"),
        ([[[1, 2]] * 3, [[1, float("nan")]] * 3], "invalid_request", "null"),
        ([[[1, 2]] * 3, [[1e60, 2]] * 3], "number_too_large", "values[1][0][0]"),
        (np.ones((1,) * 30).tolist(), "invalid_request", "values[0]"),
    ],
)
def test_a_fault_in_an_array_names_the_sample_and_the_place(client, values, code, words):
    body = ARRAY | {"samples": [{"id": "P-7", "values": values}]}

    detail = refused(post(client, body), 422, code)

    assert "'P-7'" in detail
    assert words in detail


def test_a_nested_list_among_the_cells_of_a_spectrum_is_refused(client):
    spectra = one_way([1, 2, 3], [[1, 2, 3]])
    spectra["samples"][0]["values"] = [1, [2], 3]

    assert "values[1]" in refused(post(client, spectra), 422, "invalid_request")


def test_a_descending_one_way_axis_is_turned_round(client):
    samples = [{"id": "s", "values": [1, None, 3]}]
    body = {"kind": "spectrum", "axis": [9, 8, 7], "axis_unit": "cm-1", "samples": samples}

    returned = stored(client, body)

    assert (returned["axis"], returned["samples"][0]["values"]) == ([7, 8, 9], [3, None, 1])


@pytest.mark.parametrize(
    ("fields", "code", "words"),
    [
        ({"values": [[1, 2], [3, 4], [5, 6]]}, "shape_mismatch", "transposed"),
        ({"values": [[1, 2, 3], [4, 5]]}, "shape_mismatch", "rows of 2 to 3"),
        ({"values": [[1, 2, 3]]}, "shape_mismatch", "1 × 3"),
        ({"values": []}, "shape_mismatch", "`values`"),
        ({"values": [1, 2, 3, 4, 5, 6]}, "invalid_request", "values[0]"),
        ({"values": [[1, 2, 3], [4, "5", 6]]}, "invalid_request", "values[1][1]"),
        ({"values": [[1, True, 3], [4, 5, 6]]}, "invalid_request", "values[0][1]"),
        ({"values": [[1, 2, 3], [float("nan"), 5, 6]]}, "invalid_request", "null"),
        ({"values": [[1, 2, 3], [4, 5, -float("inf")]]}, "invalid_request", "values[1][2]"),
        ({"values": [[1, 2, 3], [4, 5, 10**400]]}, "invalid_request", "values[1][2]"),
        ({"values": [[1, 2, 3], [4, -1e60, 6]]}, "number_too_large", "values[1][1]"),
        ({"concentrations": {"a": "3"}}, "invalid_request", "concentrations.a"),
        ({"concentration": {"a": 3}}, "invalid_request", "spelling"),
        ({"dilution": 0}, "invalid_request", "dilution"),
        ({"group": "a\0b"}, "invalid_request", "group"),
        ({"metadata": {"x": float("nan")}}, "invalid_request", "metadata.x"),
        ({"spike": {"of": "good"}}, "invalid_request", "spike.added"),
    ],
)
def test_a_fault_in_a_sample_names_the_sample_and_the_field(client, fields, code, words):
    detail = refused(post(client, with_sample(**fields)), 422, code)

    assert "'P-7'" in detail
    assert words in detail


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (with_sample(id="good"), "duplicate_sample_id", "'good'"),
        (EEM | {"emission_nm": [330, 334, 330]}, "duplicate_axis_point", "`emission_nm` holds 330"),
        (EEM | {"excitation_nm": [-250, 252]}, "invalid_request", "excitation_nm[0]"),
        (EEM | {"samples": []}, "invalid_request", "`samples`"),
        (EEM | {"kind": "nir"}, "invalid_request", "'spectrum'"),
        (ARRAY | {"axes": ARRAY["axes"][:1]}, "invalid_request", "at least 2"),
        (ARRAY | {"axes": ARRAY["axes"][:1] * 3}, "invalid_request", "a name of its own"),
        ({"spectra": EEM}, "invalid_request", "'kind' is required"),
        ([EEM], "invalid_request", "object"),
        (None, "invalid_request", "object"),
    ],
)
def test_a_fault_in_the_set_is_named(client, body, code, words):
    assert words in refused(post(client, body), 422, code)


@pytest.mark.parametrize(
    "body", [b"", b'{"kind": "eem",', b'{"kind": "\\ud800"}', b'{"kind": "\xff"}', b"[" * 5000]
)
def test_a_body_that_is_not_json_is_a_400(client, body):
    assert "line 1" in refused(client.post("/v1/datasets", content=body), 400, "malformed_json")


def test_a_byte_order_mark_is_accepted(client):
    response = client.post("/v1/datasets", content=json.dumps(EEM).encode("utf-8-sig"))

    assert created(response)["shape"] == [2, 3]


@pytest.mark.parametrize(
    "body",
    [
        with_sample(values=[["x"] * 50_000] * 2),
        with_sample(**{"y" * 50_000: 1}),
        with_sample(id="z" * 50_000),
        EEM | {"kind": list(range(50_000))},
        EEM | {f"field{number}": 1 for number in range(5000)},
    ],
)
def test_an_error_does_not_echo_a_large_input(client, body):
    assert len(refused(post(client, body), 422, "invalid_request")) < 1000


def _places(node, path=()):
    yield path
    if isinstance(node, dict | list):
        for step in node if isinstance(node, dict) else range(min(len(node), 2)):
            yield from _places(node[step], (*path, step))


@given(st.sampled_from(list(_places(examples.CALIBRATION))[1:]), JSON_VALUES)
def test_no_value_anywhere_in_a_request_is_a_server_error(api, path, value):
    node = body = copy.deepcopy(examples.CALIBRATION | {"name": "mutated"})
    for step in path[:-1]:
        node = node[step]
    node[path[-1]] = value

    response = api.post("/v1/calibrations", content=json.dumps(body))

    assert response.status_code in (201, 422), response.text
