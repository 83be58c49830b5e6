"""Joining a references table to spectra."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import AssaydError
from app.schemas.samples import Spike
from tests.readers import writers as w
from tests.readers.reading import ids, noted, read, refusal, samples
from tests.readers.writers import EEM, EM, NM, SPECTRA

WIDE = w.lines(w.wide())
SCAN = w.lines(w.columns(NM, SPECTRA[0]))
MATRIX = w.lines(w.matrix())
ABSORBANCE = w.lines([[200, 0.3], [350, 0.1], [400, "NA"], [500, 0.0]])
TABLE = [
    ["Sample ID", "Caffeine (mg/L)", "Dilution factor", "Group", "Role", "Time (min)", "Note"],
    ["a", 1.5, 1, "day 1", "standard", 0, "clear"],
    ["b", "", "10x", "day 1", "QC", 2.5],
    ["c", 0, "", "", "blank"],
]


def known(reading):
    return {name: sample.concentrations for name, sample in samples(reading).items()}


@pytest.mark.parametrize(
    "table",
    [
        w.lines(TABLE),
        w.lines(TABLE, ";").replace(".5", ",5").encode("utf-8-sig"),
        w.lines([["Standards of 3 March"], [], ["Operator", "lab 2"], *TABLE], "\t"),
        w.lines(
            [[c.partition(" (")[0] for c in TABLE[0]], ["", "mg/L", "", "", "", "min"], *TABLE[1:]]
        ),
        w.xlsx(Notes=[["nothing here"]], References=TABLE),
    ],
)
def test_each_column_has_its_meaning(table):
    reading = read(WIDE, table)
    a, b, c = samples(reading).values()
    assert known(reading) == {"a": {"Caffeine": 1.5}, "b": {}, "c": {"Caffeine": 0}}
    assert [s.dilution for s in (a, b, c)] == [1, 10, 1]
    assert [s.role for s in (a, b, c)] == ["sample", "qc", "solvent_blank"]
    assert (b.group, b.time, a.metadata) == ("day 1", 2.5, {"Note": "clear"})
    header = reading.spectra.header
    assert (header.units, header.time_unit) == ({"Caffeine": "mg/L"}, "min")


@pytest.mark.parametrize(
    ("heading", "analyte", "unit"),
    [
        ("Fat [g/100 g]", "Fat", "g/100 g"),
        ("Fat, %", "Fat", "%"),
        ("Fat%", "Fat", "%"),
        ("quinine_µg/L", "quinine", "µg/L"),
        ("quinine(nM)", "quinine", "nM"),
        ("Fe(III)", "Fe(III)", None),
        ("Added sugar (%)", "Added sugar", "%"),
        ("reference: Year [a]", "Year", "a"),
    ],
)
def test_units_in_headings(heading, analyte, unit):
    reading = read(WIDE, f'id,"{heading}"\na,1\nb,2\nc,3\n')
    assert known(reading)["b"] == {analyte: 2}
    assert reading.spectra.header.units.get(analyte) == unit


@pytest.mark.parametrize(
    "name", ["Std 1", "Std 1.csv", "STD  1", "run/Std 1.csv", r"C:\data\Std 1.csv"]
)
def test_a_row_finds_its_file(name):
    files = {"day.zip": w.zipped({"run/Std 1.csv": SCAN, "run/Std 10.csv": SCAN})}
    assert known(read(files, f"Bottle,x\n{name},1\n")) == {"Std 1": {"x": 1}, "Std 10": {}}


def test_a_spreadsheet_may_have_dropped_leading_zeros():
    reading = read(
        w.lines(w.wide(names=["007", "070", "8"])), w.xlsx(s=[["id", "x"], [7, 1], [70, 2], [8, 3]])
    )
    assert known(reading) == {"007": {"x": 1}, "070": {"x": 2}, "8": {"x": 3}}


def test_a_row_covers_replicates_and_groups_them():
    reading = read({"milk.0": SCAN, "milk.1": SCAN, "whey.0": SCAN}, "id,fat\nmilk,3\nwhey,1\n")
    assert [(s.group, s.concentrations["fat"]) for s in samples(reading).values()] == [
        ("milk", 3),
        ("milk", 3),
        (None, 1),
    ]


def test_an_id_beside_a_file_renames_it_or_picks_one_of_its_samples():
    assert ids(read({"0001.txt": SCAN}, "file,id\n0001.txt,LIMS-7\n")) == ["LIMS-7"]
    reading = read({"one.csv": WIDE, "two.csv": WIDE}, "file,id,x\ntwo.csv,b,5\n")
    assert {name: x for name, x in known(reading).items() if x} == {"two.csv/b": {"x": 5}}


def test_a_name_that_several_files_share_is_not_joined_to_all():
    detail = refusal("invalid_references", {"one.csv": WIDE, "two.csv": WIDE}, "id,x\nb,5\n")
    assert "'one.csv/b', 'two.csv/b'" in detail


def test_unmatched_names_are_listed_from_both_sides():
    detail = refusal("unmatched_references", WIDE, "id,x\na,1\nb,2\nsee,3\n")
    assert "Rows without a sample: 'see'. Samples without a row: 'c'." in detail


def test_leftovers_on_one_side_pass_only_where_they_change_no_result():
    assert noted(read(WIDE, "id,x\na,1\nb,2\n"), "without a row: 'c'")
    assert noted(read(WIDE, "id,x\na,1\nb,2\nc,3\nd,4\n"), "without a sample: 'd'")
    refusal("unmatched_references", WIDE, "id,dilution\na,10\nb,10\n")
    refusal("unmatched_references", WIDE, "id,role\na,\nb,\nc,\nwater,blank\n")


def test_spikes():
    table = (
        "file,spike of,added caffeine (mg/L),sample fraction\ntea.txt,,0,\ntea+.txt,tea.txt,5,0.9\n"
    )
    reading = read({"tea.txt": SCAN, "tea+.txt": SCAN}, table)
    spike = Spike(of="tea", added={"caffeine": 5}, sample_fraction=0.9)
    assert [sample.spike for sample in samples(reading).values()] == [None, spike]
    assert reading.spectra.header.units == {"caffeine": "mg/L"}


def test_a_time_without_its_zone_stays_text():
    zoned, local = (read(SCAN, f"id,measured at\nsample,2026-03-01 09:30{z}\n") for z in ("Z", ""))
    assert samples(zoned)["sample"].measured_at == datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
    assert samples(local)["sample"].metadata == {"measured at": "2026-03-01 09:30"}


@pytest.mark.parametrize(
    ("code", "table", "words"),
    [
        ("not_a_number", "id,x\na,1\nb,about 2\nc,3\n", "Line 3, column 'x'"),
        ("not_a_number", "id,x (%)\na,high\nb,low\nc,3\n", "'high'"),
        ("not_a_number", "id,dilution\na,1:10\nb,1\nc,1\n", "'1:10'"),
        ("ambiguous_number", "id;x\na;1.250\nb;2\nc;3\n", "`decimal_mark`"),
        ("ragged_table", "id,x\na,1,5\nb,2\nc,3\n", "Line 2"),
        ("cut_off_file", "id,x,dilution\na,1,5\nb,2,5\nc,3", "last line"),
        ("invalid_sample", "id,dilution\na,0\nb,1\nc,1\n", "`dilution`"),
        ("invalid_sample", "id,role\na,control\nb,\nc,\n", "'qc'"),
        ("invalid_sample", "id,spike x\na,1\nb,\nc,\n", "`spike_of`"),
        ("invalid_references", "id,x\na,1\na,2\n", "Lines 2 and 3"),
        ("invalid_references", "id,x\n", "no rows"),
        ("duplicate_column", "id,x (%),x [%]\na,1,2\n", "'x'"),
        ("mixed_files", "id,x (mg/L),spike of,added x (µg/L)\na,1,b,2\n", "µg/L"),
    ],
)
def test_a_faulty_table_is_refused(code, table, words):
    assert words in refusal(code, WIDE, table)


def test_a_table_in_the_zip_is_used():
    archive = w.zipped({"x/a.csv": SCAN, "x/References.csv": "id,fat\na,2\n"})
    assert known(read({"all.zip": archive})) == {"a": {"fat": 2}}


def test_scans_that_come_with_eems_serve_their_corrections():
    files = {
        "all.zip": w.zipped({"eem/tea.csv": MATRIX, "abs/tea.csv": ABSORBANCE}),
        "water.csv": MATRIX,
        "raman.txt": w.lines(w.columns(EM, EEM[0])),
    }
    table = "id,role,absorbance,path length (mm)\ntea,,tea,50\nwater,blank\nraman,raman scan\n"
    reading = read(files, table)

    tea, water = samples(reading).values()
    assert dict(tea.absorbance) == {
        "wavelength_nm": [200, 350, 500],
        "values": [0.3, 0.1, 0],
        "path_length_cm": 5,
    }
    assert (water.role, water.absorbance) == ("solvent_blank", None)
    assert reading.spectra.header.raman_scan.values == EEM[0].tolist()
    assert [file.sample_ids for file in reading.files] == [["tea"], ["tea"], ["water"], []]


def test_absorbance_is_never_skipped_or_guessed():
    files = {"tea.csv": MATRIX, "tea_abs.csv": ABSORBANCE}
    assert "`absorbance`" in refusal("mixed_files", files)
    assert "'tea_abs'" in refusal("unmatched_references", files, "id,absorbance\ntea,tea-uv\n")
    files["tea_abs.csv"] = "nm,%T\n" + ABSORBANCE
    refusal("signal_mismatch", files, "id,absorbance\ntea,tea_abs\n")


CELLS = st.sampled_from(
    [
        *(
            "a",
            "b",
            "c",
            "",
            "1",
            "-1",
            "0",
            "1e99",
            "1e999",
            "1,5",
            "<2",
            "5 %",
            "%",
            '"',
            "{",
            "{}",
            "[1]",
        ),
        *(
            "id",
            "file",
            "x",
            "role",
            "blank",
            "raman_scan",
            "dilution",
            "spike_of",
            "added x",
            "time",
            "true",
        ),
        *(
            "absorbance",
            "metadata",
            "signal",
            "blank_subtracted",
            "axis_unit",
            "path length",
            "ex",
            "é" * 300,
        ),
    ]
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.lists(CELLS, min_size=2, max_size=2), min_size=4, max_size=4), st.booleans())
def test_any_columns_give_a_refusal_or_a_valid_set(cells, is_beside_spectra):
    rows = [[row[0], *side, *row[1:]] for row, side in zip(w.wide(), cells, strict=True)]
    try:
        if is_beside_spectra:
            read(w.lines(rows))
        else:
            read(WIDE, w.lines(row[:3] for row in rows))
    except AssaydError as error:
        assert error.detail.endswith(".")  # noqa: PT017
