"""Spectra in .npz and .mat files."""

import struct

import numpy as np
import pytest
from scipy.io.matlab import MatlabObject

from tests.readers import writers as w
from tests.readers.reading import assert_holds, ids, noted, read, refusal, samples
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA

either_format = pytest.mark.parametrize("write", [w.npz, w.mat])
EEMS = np.array([EEM, 2 * EEM])


@either_format
def test_spectra_with_all_that_describes_them(write):
    reading = read(
        write(
            X=np.asfortranarray(SPECTRA, dtype=np.float32),
            axis=NM,
            axis_unit="cm-1",
            ids=np.array(["é1", "two", "3"]),
            Y=[[1.5, 2], [np.nan, 3], [4, 5]],
            analytes=np.array(["fat", "year"]),
            units=np.array(["%", "a"]),
            dilution=[1, 2, 5],
            signal="reflectance",
        )
    )
    header = reading.spectra.header
    assert_holds(reading, SPECTRA, NM)
    assert ids(reading) == ["é1", "two", "3"]
    assert (header.samples[1].concentrations, header.samples[1].dilution) == ({"year": 3}, 2)
    assert (header.grid.axes[0].unit, header.grid.signal) == ("cm-1", "reflectance")
    assert header.units == {"fat": "%", "year": "a"}


@either_format
def test_the_axes_lengths_show_how_an_array_lies(write):
    assert_holds(read(write(spectra=SPECTRA.T, wl=NM)), SPECTRA, NM)
    for values in (EEMS, EEMS.swapaxes(1, 2)):
        assert_holds(read(write(X=values, Ex=EX, Em=EM)), EEMS, EX, EM)
    refusal("shape_mismatch", write(X=EEMS, Ex=EX[1:], Em=EM))


def test_a_square_matlab_array_needs_its_orientation():
    content = w.mat(X=EEMS[:, :, :6], Ex=EX, Em=EM[:6])
    refusal("orientation_needed", content)
    assert_holds(read(content, orientation="excitation_down"), EEMS[:, :, :6], EX, EM[:6])


@either_format
def test_named_axes(write):
    arrays = {"X": EEMS, "time": EX, "time_unit": "min", "pH": EM / 100}
    assert "`axes`" in refusal("axis_needed", write(**arrays))
    for reading in (
        read(write(**arrays), axes="time,pH"),
        read(write(**arrays, axes=np.array(["time", "pH"]))),
    ):
        grid = reading.spectra.header.grid
        assert_holds(reading, EEMS, EX, EM / 100)
        assert (grid.kind, [(a.name, a.unit) for a in grid.axes]) == (
            "array",
            [("time", "min"), ("pH", None)],
        )
    refusal("shape_mismatch", write(**arrays), axes="pH,time")


@either_format
def test_the_variable_is_asked_for_among_several(write):
    content = write(raw=SPECTRA, smooth=2 * SPECTRA, octane=[87, 88, 89.5])
    assert "'raw (3 × 20)', 'smooth (3 × 20)'" in refusal("variable_needed", content)
    reading = read(content, variable="smooth", reference_columns="octane")
    assert_holds(reading, 2 * SPECTRA, range(1, 21))
    assert noted(reading, "counted")
    assert samples(reading)["sample-3"].concentrations == {"octane": 89.5}


def test_a_matlab_struct_with_a_cell_of_names():
    names = np.array(["a", "bb"], dtype=object)
    reading = read(
        w.mat(True, set={"X": EEMS.swapaxes(1, 2), "Ex": EX, "Em": EM, "filelist": names})
    )
    assert_holds(reading, EEMS, EX, EM)
    assert ids(reading) == ["a", "bb"]


def test_an_eigenvector_data_set():
    scales = np.array([[np.empty(0), ""], [NM, "nm"]], dtype=object)
    fields = np.array([[(SPECTRA, scales)]], dtype=[("data", object), ("axisscale", object)])
    assert_holds(read(w.mat(m5=MatlabObject(fields, "dataset")), variable="m5"), SPECTRA, NM)


def test_a_matlab_type_code_that_crashes_scipy_is_refused():
    content = w.mat(X=SPECTRA).replace(struct.pack("<II", 9, 480), struct.pack("<II", 8, 480))
    refusal("damaged_file", content)


def test_a_pickle_is_never_loaded():
    content = w.npz(X=SPECTRA, axis=NM, ids=np.array(["a", "b", "c"], dtype=object))
    assert "astype(str)" in refusal("unsupported_format", content)
