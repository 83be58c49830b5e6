"""What is particular to each vendor's format."""

import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers import writers as w
from tests.readers.reading import assert_holds, ids, noted, read, refusal, samples
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA


def with_cells(values, where, value):
    values = values.copy()
    values[where] = value
    return values


def signal(reading):
    return reading.spectra.header.grid.signal


@pytest.mark.parametrize("held", ["EX", "EM"])
def test_cary_samples_are_interleaved(held):
    reading = read(w.cary({"pale ale": EEM, "stout": EEM / 2}, held))
    assert ids(reading) == ["pale ale", "stout"]
    assert_holds(reading, [EEM, EEM / 2], EX, EM)


def test_cary_scans_may_end_early():
    head, _, log = w.cary().partition("\r\n\r\n")
    *rows, last = head.split("\r\n")
    shorter = "\r\n".join([*rows, ",," + last.split(",", 2)[2], "", log])
    assert_holds(read(shorter), with_cells(EEM, (0, -1), np.nan), EX, EM)


def test_synchronous_scans_are_not_an_eem():
    assert_holds(read(w.cary().replace("_EX_", "_SYN_")), EEM, EM)


@pytest.mark.parametrize(
    ("write", "level"),
    [
        (w.hitachi, 9999.9),
        (lambda values: w.hitachi(values, japanese=True), 9999.9),
        (lambda values: w.cary({"x": values}), 1000),
    ],
)
def test_saturated_cells_are_missing(write, level):
    reading = read(write(with_cells(EEM, (2, 3), level)))
    assert_holds(reading, with_cells(EEM, (2, 3), np.nan), EX, EM)


def test_omnic_absorbance_saturates_at_six():
    reading = read(w.omnic(with_cells(SPECTRA, (1, 4), 6)))
    assert_holds(reading, with_cells(SPECTRA, (1, 4), np.nan), NM)
    assert ids(reading) == list("abc")


def test_jasco_pads_with_zeros_where_it_did_not_measure():
    stored = with_cells(with_cells(EEM, np.s_[4:, :2], 0), (1, 5), 0)
    reading = read(w.jasco(w.matrix(values=stored.T)))
    assert_holds(reading, with_cells(stored, np.s_[4:, :2], np.nan), EX, EM)


def test_jasco_one_way_spectra():
    reading = read(w.jasco(w.columns(NM, SPECTRA[0]), len(NM), "1/CM", "%T"))
    assert (reading.spectra.header.grid.axes[0].unit, signal(reading)) == (
        "cm-1",
        "transmittance_percent",
    )


def test_the_shimadzu_corner_gives_the_orientation():
    assert_holds(read(w.shimadzu(excitation_down=False)), EEM, EX, EM)


def test_a_hitachi_scan_with_a_peak_table():
    head = [
        ["Model:", "F-7000"],
        ["EX WL:", "280.0 nm"],
        ["Start:", "300.0 nm"],
        ["End:", "440.0 nm"],
    ]
    head += [["Peaks"], [1, 300, 360, 440], ["Data Points"], ["nm", "Data"]]
    rows = head + w.columns(EM, EEM[0])
    assert_holds(read(w.lines(rows, "\t")), EEM[0], EM)
    refusal("cut_off_file", w.lines(rows[:-1], "\t"))


def test_edinburgh_scans_that_start_later_or_scan_excitation():
    rows = w.matrix()[1:]
    rows[0][-1] = " "
    assert_holds(read(w.edinburgh(rows)), with_cells(EEM, (-1, 0), np.nan), EX, EM)
    turned = w.edinburgh(w.matrix("", EM, EX, EEM)[1:], "Excitation Scan", EM, EX)
    assert_holds(read(turned), EEM, EX, EM)


def test_aqualog_blanks_are_not_subtracted_twice():
    processed, raw = w.aqualog(), w.aqualog("Wavelength")
    assert read(processed).spectra.header.blank_subtracted
    assert "blank_subtracted" in refusal("mixed_files", {"PEM.dat": processed, "BEM.dat": raw})
    refusal("hint_conflict", processed, blank_subtracted="false")
    assert read(raw, blank_subtracted="true").spectra.header.blank_subtracted


@pytest.mark.parametrize("explicit", ["Time", "Wavelength"])
def test_a_time_series(explicit):
    reading = read(w.time_resolved(explicit), time_unit="ps")
    assert_holds(reading, SPECTRA, NM)
    assert [s.time for s in samples(reading).values()] == [-0.5, 0, 12]
    assert reading.spectra.header.time_unit == "ps"


@pytest.mark.parametrize(
    "layout",
    [
        {"order": ">"},
        {"exponents": [1, 2, 4]},
        {"exponents": [2, 2, 2], "flags": 0x05},
        {"flags": 0x84, "points": NM**1.01},
        {"flags": 0xC4},
    ],
)
def test_spc_layouts(layout):
    assert_holds(read(w.spc(**layout)), SPECTRA, layout.get("points", NM), rtol=3e-4)


def test_spc_with_time_or_excitation_along_z():
    series = read(w.spc(z=(5, 1, 0.5)))
    assert [s.time for s in samples(series).values()] == [1, 1.5, 2]
    assert series.spectra.header.time_unit == "min"
    assert_holds(read(w.spc(EEM, points=EM, z=(3, 250, 10))), EEM, EX, EM)


def test_opus_gives_the_processed_result_or_the_one_asked_for():
    blocks = {0x100F: SPECTRA[0], 0x4000100F: SPECTRA[1], 0x140F: SPECTRA[2], 0x580F: -SPECTRA[2]}
    reading = read(w.opus(blocks))
    assert_holds(reading, SPECTRA[0], 4 * NM)
    assert (signal(reading), noted(reading, "processed")) == ("absorbance", True)
    assert_holds(read(w.opus(blocks), signal="transmittance"), SPECTRA[2], 4 * NM)
    refusal("unknown_format", w.opus({0x40B: SPECTRA[0], 0x807: SPECTRA[1]}))


def test_opus_series():
    assert_holds(read(w.opus({0x10100F: SPECTRA})), SPECTRA, 4 * NM)


def test_opus_data_must_match_their_recorded_extremes():
    refusal(
        "damaged_file", w.opus().replace(struct.pack("<f", SPECTRA[0, 3]), struct.pack("<f", 7))
    )


def test_foss_references_and_deleted_samples():
    found = samples(read(w.foss()))
    assert [s.concentrations for s in found.values()] == [{"Protein": 10.1}, {}, {"Protein": 12.3}]
    assert ids(read(w.foss(deleted="a"))) == ["b", "c"]


def test_a_saturated_asd_detector_gives_no_values():
    content = bytearray(w.asd())
    content[422], content[444:452] = 2, np.array([1110, 1120], "<f4").tobytes()
    saturated = (NM > 1110) & (NM <= 1120)
    assert_holds(read(bytes(content)), np.where(saturated, np.nan, SPECTRA[0]), NM)


def test_asd_counts_can_be_asked_for():
    assert_holds(read(w.asd(), signal="intensity"), SPECTRA[0] * NM, NM)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ("1 1.5E+01,2e1 -3+4\n", [15, 20, -3, 4]),
        ("1 1,5 2,5\n3 3,5 4,5\n", [1.5, 2.5, 3.5, 4.5]),
        ("1E1E2e3@\n", [51, 52, -53, 0]),
        ("1A0U ?\n", [10, 10, 10, np.nan]),
        ("1A0JT\n3A2k\n4A0\n", [10, 11, 12, 10]),
    ],
)
def test_jcamp_notations(data, expected):
    assert_holds(read(w.jcamp(data, count=4, first=1, last=4)), expected, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("damaged_file", "1A0JT\n3A3k\n"),
        ("damaged_file", "1A0JTT\n4A3J\n"),
        ("damaged_file", "1A0s99999999999\n"),
        ("damaged_file", "1 1 2\n9 3 4\n"),
        ("damaged_file", "1 1 2 x 4\n"),
        ("cut_off_file", "1A0JT\n"),
    ],
)
def test_jcamp_checks(code, data):
    refusal(code, w.jcamp(data, count=4, first=1, last=4))


def squeezed(number, zero, positive, negative):
    digits = str(abs(number))
    return (zero + (positive if number >= 0 else negative))[int(digits[0])] + digits[1:]


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    runs=st.lists(
        st.tuples(st.integers(-(10**6), 10**6), st.integers(1, 25), st.booleans()),
        min_size=1,
        max_size=12,
    ),
    per_line=st.integers(1, 5),
)
def test_jcamp_compression_decodes_what_was_encoded(runs, per_line):
    """Each run is a value or a difference, and how many times it comes."""
    values, text, repeats = [7], "1G", False
    for i, (number, times, is_difference) in enumerate(runs):
        if i and i % per_line == 0 and (repeats or not is_difference):
            check = squeezed(values[-1], "@", "ABCDEFGHI", "abcdefghi") if repeats else ""
            text += f"\n{len(values) + (not repeats)}{check}"
        letters = (
            ("%", "JKLMNOPQR", "jklmnopqr") if is_difference else ("@", "ABCDEFGHI", "abcdefghi")
        )
        text += squeezed(number, *letters) + (
            squeezed(times, " ", "STUVWXYZs", "") if times > 1 else ""
        )
        values += [values[-1] + number * (k + 1) if is_difference else number for k in range(times)]
        repeats = is_difference
    content = w.jcamp(text + "\n", count=len(values), first=1, last=len(values))
    assert_holds(read(content), values, range(1, len(values) + 1), rtol=0)


def test_jcamp_blocks_with_concentrations_beside_their_references():
    known = "##CONCENTRATIONS=(NCU)\n(<Fat>,3.5,<%>)\n(<<undef>>,0,<unknown>)\n"
    reference = w.jcamp(title="SpectrumID=1", y="Intensity")
    reading = read(w.jcamp_link(w.jcamp(more=known), reference, w.jcamp(title="two")))
    assert {i: s.concentrations for i, s in samples(reading).items()} == {
        "one": {"Fat": 3.5},
        "two": {},
    }
    assert reading.spectra.header.units == {"Fat": "%"}
    refusal("cut_off_file", w.jcamp_link(w.jcamp(), w.jcamp()).rpartition("##TITLE")[0])


def test_jcamp_pairs():
    content = w.jcamp("400,1; 403,2\n410,3\n", count=3).replace(
        "XYDATA=(X++(Y..Y))", "XYPOINTS=(XY..XY)"
    )
    assert_holds(read(content), [1, 2, 3], [400, 403, 410])


@pytest.mark.parametrize("start", [b"\xd0\xcf\x11\xe0", b"MATLAB 7.3".ljust(126) + b"IM"])
def test_a_known_format_that_is_not_read_says_what_to_do(start):
    assert "Save" in refusal("unsupported_format", start + bytes(600))


def test_jasco_may_have_scanned_excitation():
    assert_holds(read(w.jasco(w.matrix("", EM, EX, EEM), len(EX))), EEM, EX, EM)
