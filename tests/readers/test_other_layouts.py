"""The same instruments and tables, as other settings and other programs write them."""

import numpy as np
import pytest

from app.errors import InvalidInput
from tests.readers import writers as w
from tests.readers.reading import assert_holds, ids, noted, read, refusal
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA, columns, lines, matrix


def in_pairs(names, spectra=SPECTRA, signal="Intensity (a.u.)"):
    rows = [
        [cell for name in names for cell in (name, "")],
        ["Wavelength (nm)", signal] * len(names),
        *columns(*(series for values in spectra for series in (NM, values))),
    ]
    return lines(rows, end=",\r\n") + f"\r\n{names[0]},\r\n[SBW (nm)] , 2.000\r\n"


@pytest.mark.parametrize("names", [["1", "2", "3"], [f"{name}_EX_350.00" for name in "abc"]])
def test_cary_single_scans_keep_their_names_and_saturate(names):
    reading = read(in_pairs(names, np.where(SPECTRA > 1.1, 1000, SPECTRA)))
    assert ids(reading) == names
    assert np.isnan(reading.spectra.values).any()
    assert_holds(reading, np.where(SPECTRA > 1.1, np.nan, SPECTRA), NM)


def test_cary_scans_on_one_axis():
    head = [
        ["Wavelength (nm)", "Intensity (a.u.)", "Z Axis", ""],
        ["", *(f"01_EX_{nm:.2f}" for nm in EX)],
        ["", *range(1, len(EX) + 1)],
    ]
    content = lines(head + matrix()[1:])
    assert_holds(read(content), EEM, EX, EM)
    assert_holds(read(content.replace("_EX_", "_SYN_")), EEM, EM)


def test_vendors_marks_may_have_been_retyped():
    assert_holds(read(w.cary().replace("_EX_", " Ex ")), EEM, EX, EM)
    content = lines(matrix("Sample\xa0–\xa0Blank"), "\t")
    assert read(content).spectra.header.blank_subtracted


def test_a_cary_baseline_is_no_sample():
    assert_holds(read(in_pairs(["Baseline 100%T", "a", "b"], signal="Abs")), SPECTRA[1:], NM)


@pytest.mark.parametrize(
    ("heading_rows", "kept"),
    [
        ([["Wavelength", "S1", "R1", "S1c / R1c"], ["nm", "CPS", "uA", "CPS / uA"]], [2]),
        ([["Wavelength", "R1c", "S1c", "S1"]], [1]),
        ([["Wavelength nm.", "RawData", "CorrectionData"]], [1]),
        ([["Wavelength (nm)", "Wavenumber (cm-1)", "a", "b"]], [1, 2]),
        ([["Wavelength (nm)", "Temperature(°C)", "Mean", "SD"]], [1]),
        ([["Wavelength (nm)", "S1", "R1"]], [0, 1]),
    ],
)
def test_columns_that_only_come_with_a_spectrum_are_left_out(heading_rows, kept):
    spectra = SPECTRA[: len(heading_rows[0]) - 1]
    reading = read(lines(heading_rows + columns(NM, *spectra), "\t"))
    assert_holds(reading, spectra[kept], NM)
    assert reading.spectra.header.grid.axes[0].unit == "nm"
    assert noted(reading, "left out") == (len(kept) < len(spectra))


def test_variable_picks_a_column():
    content = lines([["Wavelength", "S1", "R1", "S1/R1"], *columns(NM, *SPECTRA)])
    assert_holds(read(content, variable="S1"), SPECTRA[0], NM)


def test_further_jasco_channels_are_no_samples():
    content = w.jasco(columns(NM, *SPECTRA[:2]), len(NM), y="ABSORBANCE\nY2UNITS,HT[V]")
    assert_holds(read(content), SPECTRA[0], NM)


@pytest.mark.parametrize("declared", [(300, 300, 440), (300, 440, 340, 850)])
def test_other_wavelengths_in_a_hitachi_header(declared):
    head = [[f"WL {i}:", f"{nm:.1f} nm"] for i, nm in enumerate(declared)]
    rows = [*head, ["Data Points"], ["nm", "Data"], *columns(EM, EEM[0])]
    assert_holds(read(lines(rows, "\t")), EEM[0], EM)
    refusal("cut_off_file", lines(rows[:-1], "\t"))


@pytest.mark.parametrize(("across", "down"), [("Ex{:g}", "Em{:g}"), ("λex={:g}", "{:g} nm")])
def test_a_matrix_with_labelled_wavelengths(across, down):
    rows = matrix("", map(across.format, EX), [down.format(nm) for nm in EM])
    assert_holds(read(lines(rows)), EEM, EX, EM)


@pytest.mark.parametrize("corner", ["em", "Wavelength"])
def test_a_matrix_with_row_numbers_in_front(corner):
    rows = [[number or "", *row] for number, row in enumerate(matrix(corner))]
    assert_holds(read(lines(rows)), EEM, EX, EM)


def test_orientation_makes_an_eem_of_a_matrix_headed_sample():
    assert_holds(read(lines(matrix("Sample")), orientation="excitation_across"), EEM, EX, EM)


def test_numbered_samples_are_not_taken_for_excitation():
    content = lines(matrix("", EM + 100, [301, 302, 303], EEM[:3]))
    refusal("orientation_needed", content)
    assert ids(read(content, orientation="spectra_in_rows")) == ["301", "302", "303"]


def test_times_across_with_zero_in_the_corner():
    reading = read(lines([[0, -1, 0, 0.5], *columns(NM, *SPECTRA)]), time_unit="ps")
    assert_holds(reading, SPECTRA, NM)
    assert [sample.time for sample in reading.spectra.header.samples] == [-1, 0, 0.5]


def test_a_point_may_repeat_only_with_its_value():
    rows = columns(NM, SPECTRA[0])
    assert_holds(read(lines(rows[:5] + rows[4:])), SPECTRA[0], NM)
    refusal("duplicate_axis_point", lines([*rows[:5], [NM[4], 9], *rows[5:]]))


def test_jcamp_may_close_with_a_check_of_zero():
    content = w.jcamp("1A0JU\n4@\n", count=4, first=1, last=4)
    assert_holds(read(content), [10, 11, 12, 13], [1, 2, 3, 4])


@pytest.mark.parametrize("cell", ["∞", "-∞", "非数字"])
def test_what_windows_writes_for_no_number_is_missing(cell):
    values = [*SPECTRA[0, :3], cell, *SPECTRA[0, 4:]]
    expected = np.where(np.arange(len(NM)) == 3, np.nan, SPECTRA[0])
    assert_holds(read(lines(columns(NM, values))), expected, NM)


def test_a_spectrum_to_the_left_of_its_axis_is_not_dropped():
    rows = [f"{0.1 + nm / 1e4},{nm},{0.3 - nm / 1e4},{nm}" for nm in range(400, 440, 2)]
    text = "\n".join(["Intensity,Wavelength (nm),Intensity,Wavelength (nm)", *rows])

    with pytest.raises(InvalidInput, match="both sides"):
        read(text)
