"""Spreadsheets as labs keep them: formats, merged cells, statistics, and tables turned round."""

import io
import zipfile

import numpy as np
import pytest

from tests.readers import writers as w
from tests.readers.reading import assert_holds, ids, noted, read, refusal, samples
from tests.readers.writers import NM, SPECTRA, columns, lines

WIDE = lines(w.wide())
SCAN = lines(columns(NM, SPECTRA[0]))
DOWN = columns(NM, *SPECTRA)
STYLES = (
    '<styleSheet xmlns="x"><numFmts><numFmt numFmtId="164" formatCode="0.0\\ %"/>'
    '<numFmt numFmtId="165" formatCode="0.0&quot; %&quot;"/></numFmts><cellXfs><xf numFmtId="0"/>'
    '<xf numFmtId="10"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>'
)


def workbook(rows, cells=(), merged=()):
    """`cells` gives the XML that stands for a text in `rows`."""
    archive = zipfile.ZipFile(io.BytesIO(w.xlsx(s=rows)))
    members = {name: archive.read(name).decode() for name in archive.namelist()}
    sheet = members["xl/worksheets/0.xml"]
    for text, xml in dict(cells).items():
        sheet = sheet.replace(f'<c t="inlineStr"><is><t>{text}</t></is></c>', xml)
    ranges = "".join(f'<mergeCell ref="{each}"/>' for each in merged)
    sheet = sheet.replace("</sheetData>", f"</sheetData><mergeCells>{ranges}</mergeCells>")
    return w.zipped(members | {"xl/worksheets/0.xml": sheet, "xl/styles.xml": STYLES})


def fat(reading):
    return [sample.concentrations.get("fat") for sample in samples(reading).values()]


def dilutions(reading):
    return [sample.dilution for sample in samples(reading).values()]


@pytest.mark.parametrize("heading", ["fat", "fat (%)", "fat (% DM)"])
def test_a_percentage_is_read_as_the_sheet_shows_it(heading):
    cells = {
        "A": '<c s="1"><v>0.125</v></c>',
        "B": '<c t="n" s="2"><f>7/100</f><v>7.0000000000000007E-2</v></c>',
        "C": '<c s="3"><v>3</v></c>',
    }
    reading = read(WIDE, workbook([["id", heading], *zip("abc", "ABC", strict=True)], cells))
    assert fat(reading) == [12.5, 7, 3]
    assert reading.spectra.header.units["fat"].startswith("%")


def test_a_spectrum_in_percentages():
    cells = {f"v{i}": f'<c s="1"><v>{y / 2}</v></c>' for i, y in enumerate(SPECTRA[0])}
    shown = [f"{50 * y:.3f} %" for y in SPECTRA[0]]
    for content in (
        workbook([["nm", "Transmittance"], *columns(NM, cells)], cells),
        lines([["nm", "Transmittance"], *columns(NM, shown)]),
    ):
        assert_holds(reading := read(content), 50 * SPECTRA[0], NM)
        assert reading.spectra.header.grid.signal == "transmittance_percent"


@pytest.mark.parametrize("corner", ["Wavelength", "", "x"])
def test_samples_may_be_named_by_a_percentage(corner):
    names = ["5%", "10%", "20%"]
    for rows in ([[corner, *names], *DOWN], w.wide(names=names)):
        reading = read(lines(rows), "id,fat\n5%,5\n10%,10\n20%,20\n")
        assert_holds(reading, SPECTRA, NM)
        assert (ids(reading), fat(reading)) == (names, [5, 10, 20])


def test_merged_cells_hold_for_each_of_their_rows():
    rows = [["Batch 7", "", ""], ["id", "fat", "dilution"], ["a", 4, "10x"], ["b"], ["c", 3, 2]]
    reading = read(WIDE, workbook(rows, merged=["A1:C1", "B3:B4", "C3:C4"]))
    assert (fat(reading), dilutions(reading)) == ([4, 4, 3], [10, 10, 2])
    refusal("damaged_file", WIDE, workbook(rows, merged=["A1:XFD1048576"] * 2))


@pytest.mark.parametrize(
    ("code", "cell"),
    [
        ("invalid_sample", '<c t="e"><v>#REF!</v></c>'),
        ("not_a_number", '<c r="B2"><f>2*5</f><v /></c>'),
        ("not_a_number", '<c s="1"><v>0.1</v></c>'),
    ],
)
def test_a_dilution_that_a_sheet_does_not_give_is_not_taken_as_one(code, cell):
    refusal(code, WIDE, workbook([["id", "dilution"], ["a", "X"], ["b", 1], ["c", 1]], {"X": cell}))


@pytest.mark.parametrize(
    ("code", "table"),
    [
        ("invalid_sample", "id,dilution\na,#WERT!\nb,1\nc,1\n"),
        ("invalid_sample", "id,role\na,?\nb,\nc,\n"),
        ("invalid_heading", "id,Dilution (%)\na,10\nb,100\nc,50\n"),
        ("invalid_heading", "id,second dilution\na,10\nb,1\nc,1\n"),
        ("duplicate_column", "id,dilution,dil. factor\na,2,5\nb,2,5\nc,2,5\n"),
    ],
)
def test_an_unclear_dilution_or_role_is_refused(code, table):
    refusal(code, WIDE, table)


@pytest.mark.parametrize("heading", ["Total dilution", "D.F.", "Diluizione", "Dilution used"])
def test_other_headings_of_a_dilution(heading):
    assert dilutions(read(WIDE, f"id,{heading}\na,10\nb,-\nc,2\n")) == [10, 1, 2]


def test_dietary_fibre_is_no_dilution_factor():
    (a, *_) = samples(read(WIDE, "id,DF (%)\na,10\nb,11\nc,12\n")).values()
    assert (a.concentrations, a.dilution) == ({"DF": 10}, 1)


@pytest.mark.parametrize(
    "table",
    [
        "id,fat (%)\na,1.5 ± 0.1\nb,not detected\nc,3 +/- 0.2\n",
        "id,fat\na,1.5%\nb,N/D\nc,3%\n",
        "id,a,b,c\nfat (%),1.5,BLOQ,3\n",
        "Results of May\n\n,,a,b,c\n,fat (%),1.5,pending,3\n",
        "id,fat\nUnit,%\na,1.5\nb,n.n.\nc,3\n\nMean,2.25\nSD,1\n\nChecked by,lab 2\n",
        "id,fat (%)\na,1.5\nb,\nid,fat (%)\nc,3\n",
        'id,fat (%)\n="a",1.5\n\u200bB,\n="c",3\n',
        "Probe;fat (%);Charge;Analysis date;Einwaage\na;1,5;7;45321;1\nb;;7;45321;1\nc;3;8;;1\n",
    ],
)
def test_references_as_they_are_typed(table):
    reading = read(WIDE, table)
    known = [sample.concentrations for sample in samples(reading).values()]
    assert (known, reading.spectra.header.units) == ([{"fat": 1.5}, {}, {"fat": 3}], {"fat": "%"})


def test_a_mistyped_name_below_a_gap_is_no_footer():
    refusal("unmatched_references", WIDE, "id,fat\na,1\nb,2\n\nsee,3\n")


def test_a_row_of_units_may_hold_any():
    reading = read(WIDE, "id,sugar,haze,pH\n,°Bx,EBC,-\na,1,2,3\nb,1,2,3\nc,1,2,3\n")
    assert reading.spectra.header.units == {"sugar": "°Bx", "haze": "EBC"}


def test_a_column_of_types_gives_roles_only_if_it_holds_nothing_else():
    def roles(last):
        reading = read(WIDE, f"id,Sample Type\na,Blank\nb,QC\nc,{last}\n")
        return [sample.role for sample in samples(reading).values()]

    assert roles("Unknown") == ["solvent_blank", "qc", "sample"]
    assert roles("Barley") == ["sample"] * 3


@pytest.mark.parametrize(
    ("heading", "cell"), [("Zeit [min]", ""), ("time_minutes", ""), ("Time", " min")]
)
def test_times(heading, cell):
    header = read(WIDE, f"id,{heading}\na,0{cell}\nb,2.5{cell}\nc,5{cell}\n").spectra.header
    assert ([sample.time for sample in header.samples], header.time_unit) == ([0, 2.5, 5], "min")


def test_names_match_without_leading_zeros_unless_two_would():
    table = "id,fat\nS1,1\ns-2,2\nS 10,3\n"
    assert fat(read(lines(w.wide(names=["S01", "S02", "S10"])), table)) == [1, 2, 3]
    refusal("unmatched_references", lines(w.wide(names=["S01", "S001", "S10"])), table)


FAT, DILUTION = ["fat (%)", 1, "<LOD", 3], ["dilution", "10x", "1x", "2x"]
SIDE = [["a", 1, 10], ["b", "", 1], ["c", 3, 2]]
BESIDE = [[*side, *values] for side, values in zip(SIDE, SPECTRA, strict=True)]
HEADINGS, NONE = ["id", "fat (%)", "dilution"], [""] * len(NM)


@pytest.mark.parametrize(
    "rows",
    [
        [["id", *"abc"], FAT, DILUTION, *DOWN],
        [["Sample", *"abc"], FAT, DILUTION, ["Wavelength (nm)", "Abs", "Abs", "Abs"], *DOWN],
        [["Run of 3 March"], FAT, DILUTION, ["Wavelength (nm)", *"abc"], *DOWN],
        [["id", *"abc"], *DOWN, [], FAT, DILUTION],
        [[*HEADINGS, "Wavelength (nm)", *NONE[1:]], ["", "", "", *NM], *BESIDE],
        [["", "", "", *NM], [*HEADINGS, *NONE], *BESIDE],
        [[*row[:2], "", *row[2:9], "", *row[9:]] for row in [[*HEADINGS, *NM], *BESIDE]],
        [[*HEADINGS, *NM], *BESIDE, *([x, 2, 4, *SPECTRA[1]] for x in ("Mean", "SD", "Max"))],
    ],
)
def test_samples_and_their_descriptions_in_one_sheet(rows):
    for content in (lines(rows), w.xlsx(s=rows)):
        assert_holds(reading := read(content), SPECTRA, NM)
        assert (ids(reading), fat(reading)) == (list("abc"), [1, None, 3])
        assert dilutions(reading) == [10, 1, 2]


def test_numbered_samples_are_not_taken_for_wavelengths():
    numbers = np.arange(1001, 1201)
    scattered = np.random.default_rng(0).uniform(size=(2, len(numbers)))
    refusal("unknown_format", lines([["id", "fat", "ash"], *columns(numbers, *scattered)]))
    assert ids(read(lines([["id", *"ab"], *columns(numbers, *scattered.cumsum(1))]))) == ["a", "b"]
    turned = [["Sample", 1001, 1002], *columns(2 * numbers, *scattered)]
    refusal("orientation_needed", lines(turned))
    assert ids(read(lines(turned), orientation="spectra_in_columns")) == ["1001", "1002"]


def test_statistics_are_no_samples_but_max_may_be_one():
    assert ids(read(lines([["nm", "a", "b", "Mean"], *DOWN]))) == ["a", "b"]
    assert ids(read(lines(w.wide(names=["Bob", "Min", "Max"])))) == ["Bob", "Min", "Max"]


def test_each_spectrum_keeps_its_own_axis_beyond_an_empty_column():
    rows = [[nm, y, "", nm + 2, y] for nm, y in columns(np.arange(400, 600, 2), range(100))]
    first, second = read(lines([["nm", "a", "", "nm", "b"], *rows])).spectra.values
    np.testing.assert_allclose(first - second, 1)


@pytest.mark.parametrize("corner", ["Wavelength", "id"])
@pytest.mark.parametrize("last", [["d", ""], ["Remarks", "checked"]])
def test_a_last_column_without_values_takes_no_names_with_it(corner, last):
    reading = read(lines([[corner, *"abc", last[0]], *([*row, last[1]] for row in DOWN)]))
    assert_holds(reading, SPECTRA, NM)
    assert ids(reading) == list("abc")


def test_a_few_spectra_between_a_long_header_and_footer():
    nm = np.arange(1000, 2500)
    values = np.random.default_rng(0).uniform(size=(3, len(nm))).round(4)
    prose = [["Some words about the method"]]
    assert_holds(read(lines(130 * prose + w.wide(nm, values) + [[]] + 200 * prose)), values, nm)


def test_a_faulty_cell_is_named_by_its_column_in_the_file():
    rows = [[row[0], "", *row[1:]] for row in w.wide()]
    rows[1][4] = "high"
    assert "Line 2, column 5:" in refusal("not_a_number", lines(rows))


def test_a_workbook_or_a_folder_may_bring_its_references():
    table = [HEADINGS, *SIDE]
    notes = [["Sample", "a"], ["Operator", "lab 2"]]
    for files in (
        w.xlsx(Notes=notes, Spectra=w.wide(), Samples=table),
        {"spectra.csv": WIDE, "References.csv": lines(table), "README.txt": "Measured in May"},
    ):
        assert (fat(reading := read(files)), dilutions(reading)) == ([1, None, 3], [10, 1, 2])
        assert noted(reading, "Left out")
    assert ids(read({"references.csv": SCAN})) == ["references"]
