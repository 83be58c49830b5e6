"""Sets as CSV, and back."""

import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.readers.export import spectra_as_csv
from app.schemas.spreadsheet import as_text_cell, from_text_cell
from tests.readers.reading import read
from tests.support.in_process import as_set

SCAN = {"wavelength_nm": [300, 400.5], "values": [0.1, 0.2]}
GRIDS = {
    "nm": ({"kind": "spectrum", "axis": [900, 902.5, 990], "axis_unit": "nm"}, (3,)),
    "cm-1": ({"kind": "spectrum", "axis": [-5, 1e-5], "axis_unit": "cm-1"}, (2,)),
    "index": ({"kind": "spectrum", "axis": [1, 2, 3], "axis_unit": "index"}, (3,)),
    "eem": ({"kind": "eem", "excitation_nm": [250, 260], "emission_nm": [300, 301, 305]}, (2, 3)),
    "array": (
        {
            "kind": "array",
            "axes": [
                {"name": "time", "unit": "min", "points": [0, 1.5]},
                {"name": "pH", "points": [3, 7]},
                {"name": "m/z", "unit": "Th", "points": [1, 2, 3]},
            ],
        },
        (2, 2, 3),
    ),
}
DESCRIBED = [
    {
        "id": "=1+1",
        "concentrations": {"fat": 1e-7, "group": 2, "950": 3, "B (a)": 4, "c1": 5, "c2": 6},
        "dilution": 10,
        "group": "-g",
        "time": -1.5,
        "role": "qc",
        "absorbance": SCAN | {"path_length_cm": 5},
        "instrument": "left, old",
        "measured_at": "2026-03-01T09:30:00+01:00",
        "metadata": {"rack": [1, {"x": 'a "b"\n'}]},
    },
    {"id": "007", "spike": {"of": "=1+1", "added": {"fat": 2}, "sample_fraction": 0.5}},
]


def set_of(grid, samples, **described):
    fields, shape = GRIDS[grid]
    values = np.random.default_rng(0).normal(size=(len(samples), *shape)).astype(object)
    values.flat[-1] = None
    filled = [
        sample | {"values": row} for sample, row in zip(samples, values.tolist(), strict=True)
    ]
    return as_set(fields | described | {"samples": filled})


def assert_comes_back(spectra):
    again = read("".join(spectra_as_csv(spectra))).spectra
    assert again.header == spectra.header
    np.testing.assert_array_equal(again.values, spectra.values)


@pytest.mark.parametrize("grid", GRIDS)
def test_everything_comes_back(grid):
    about = {"signal": "my signal", "time_unit": "h", "blank_subtracted": True, "raman_scan": SCAN}
    assert_comes_back(set_of(grid, DESCRIBED, units={"fat": "%", "group": "mg (dry)"}, **about))


NAMES = st.text("aZé7 ,;\"'=+-.#()%µ", min_size=1, max_size=6).filter(lambda s: s == s.strip())


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(GRIDS)), st.lists(NAMES, min_size=1, max_size=3, unique=True), NAMES)
def test_any_names_come_back(grid, names, analyte):
    assert_comes_back(set_of(grid, [{"id": i, "concentrations": {analyte: 1.5}} for i in names]))


def test_no_cell_is_a_formula():
    samples = [{"id": "=A1", "group": "@x", "concentrations": {"+y": -1}}]
    headings, row = csv.reader(spectra_as_csv(set_of("nm", samples)))
    assert (headings[1], row[:3]) == ("'+y", ["'=A1", "-1.0", "'@x"])


@given(st.text("=+-@\t\r' a"))
def test_protection_can_be_undone(text):
    cell = as_text_cell(text)
    assert not cell.lstrip(" ").startswith(tuple("=+-@\t\r"))
    assert from_text_cell(cell) == text
