"""Plain tables, as people and programs lay them out and spell them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.readers.reading import assert_holds, ids, noted, read, refusal, samples
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA, columns, lines, matrix, wide, xlsx

DOWN = matrix("Wavelength (nm)", list("abc"), NM, SPECTRA.T)
LONG = [
    [name, *pair] for name, row in zip("abc", SPECTRA, strict=True) for pair in columns(NM, row)
]
LONG_EEM = [[ex, em, EEM[i, j]] for i, ex in enumerate(EX) for j, em in enumerate(EM)]
PAIRS = columns(*(series for row in SPECTRA for series in (NM, row)))


def headed(pattern):
    return wide([pattern.format(nm) for nm in NM])


def changed(rows, row, column, cell):
    rows = [list(each) for each in rows]
    rows[row][column] = cell
    return rows


SPECTRA_LAYOUTS = {
    "wide": wide(),
    "descending": wide(NM[::-1], SPECTRA[:, ::-1]),
    "ids last": [row[::-1] for row in wide()],
    "empty corner": changed(wide(), 0, 0, ""),
    "unknown corner": changed(wide(), 0, 0, "Bottle"),
    "no corner": [list(NM), *wide()[1:]],
    "R's names": headed("X{:g}"),
    "R's matrix column": headed("NIR.{:g}.nm"),
    "units in headings": headed("{:g} nm"),
    "row index": [["", *wide()[0]], *([i, *row] for i, row in enumerate(wide()[1:]))],
    "units row": [wide()[0], [""] + ["nm"] * len(NM), *wide()[1:]],
    "in columns": DOWN,
    "in columns, no corner": changed(DOWN, 0, 0, ""),
    "in columns, axis last": [[*row[1:], row[0]] for row in DOWN],
    "in columns, row index": [["", *DOWN[0]], *([i, *row] for i, row in enumerate(DOWN[1:]))],
    "in columns, units row": [DOWN[0], ["nm", "Abs", "Abs", "Abs"], *DOWN[1:]],
    "in pairs": [["a", "", "b", "", "c", ""], ["Wavelength (nm)", "Abs"] * 3, *PAIRS],
    "long": [["sample", "wavelength", "absorbance"], *LONG],
    "long by wavelength": [["id", "nm", "R"], *sorted(LONG, key=lambda row: row[1])],
}
EEM_LAYOUTS = {
    "across": matrix(),
    "down": matrix("", EM, EX, EEM),
    "descending": matrix("NA", EX[::-1], EM[::-1], EEM.T[::-1, ::-1]),
    "named corner": matrix("F1"),
    "remarks": [[*row, "checked" if i else "Comment"] for i, row in enumerate(matrix())],
    "misleading corner": matrix("Ex/Em"),
    "zero corner": matrix(0),
    "no corner": [list(EX), *matrix()[1:]],
    "axis last": [row[::-1] for row in matrix()],
    "R's names": matrix("", [f"X{nm:g}" for nm in EX]),
    "labelled": matrix("Emission", [f"Ex {nm:g} nm" for nm in EX]),
    "long": [["ex", "em", "intensity"], *LONG_EEM],
}
SURROUNDINGS = {
    "bare": lambda rows: rows,
    "title": lambda rows: [["Run of 3 March"], [], *rows],
    "export details": lambda rows: [["Operator", "lab 2"], ["Scans", 32], [], *rows],
    "gap": lambda rows: [*rows[:3], [], *rows[3:]],
    "footer": lambda rows: [*rows, [], ["Exported by", "version 2"], ["Scans", 32]],
    "margin": lambda rows: [["", *row] for row in rows],
    "trailing separator": lambda rows: [[*row, ""] for row in rows],
}
SPELLINGS = {
    "csv": lines,
    "windows": lambda rows: lines(rows, ",", "\r\n").encode("utf-8-sig"),
    "old mac": lambda rows: lines(rows, ",", "\r"),
    "unicode text": lambda rows: lines(rows, "\t").encode("utf-16"),
    "european": lambda rows: lines([[comma(c) for c in row] for row in rows], ";"),
    "quoted european": lambda rows: lines([[f'"{comma(c)}"' for c in row] for row in rows]),
    "padded": lambda rows: lines(rows, ", "),
    "no last line end": lambda rows: lines(rows)[:-1],
    "xlsx": lambda rows: xlsx(Tabelle1=rows),
}


def comma(cell):
    return cell if isinstance(cell, str) else f"{cell:.12g}".replace(".", ",")


def ways_to_write(rows):
    yield from ((name, spell(rows)) for name, spell in SPELLINGS.items())
    yield from ((name, lines(wrap(rows))) for name, wrap in SURROUNDINGS.items())


@pytest.mark.parametrize("layout", SPECTRA_LAYOUTS)
def test_spectra_in_any_layout(layout, subtests):
    for way, content in ways_to_write(SPECTRA_LAYOUTS[layout]):
        with subtests.test(way):
            reading = read(content)
            assert_holds(reading, SPECTRA, NM)
            assert ids(reading) == list("abc")
            assert not any(s.concentrations for s in samples(reading).values())


@pytest.mark.parametrize("layout", EEM_LAYOUTS)
def test_an_eem_in_any_layout(layout, subtests):
    for way, content in ways_to_write(EEM_LAYOUTS[layout]):
        with subtests.test(way):
            assert_holds(read(content), EEM, EX, EM)


@pytest.mark.parametrize(
    "head",
    [[], [["x", "y"]], [["Range", 1100, 1138], ["Points", 20]], [["a - RawData"], ["nm", "Abs."]]],
)
def test_two_columns(head, subtests):
    for way, content in ways_to_write(head + columns(NM, SPECTRA[0])):
        with subtests.test(way):
            reading = read({"run 1.5.txt": content})
            assert_holds(reading, SPECTRA[0], NM)
            assert ids(reading) == ["run 1.5"]


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(
    seed=st.integers(0, 10**6),
    size=st.sampled_from([1e-7, 1, 1e3, 1e9]),
    notation=st.sampled_from(["{!r}", "{:.9E}", "{:+.9e}", "{:.16f}", " {:.11g}"]),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", "|."]),
    rows=st.integers(1, 4),
    is_wide=st.booleans(),
)
def test_numbers_survive_every_dialect(seed, size, notation, dialect, rows, is_wide):
    values = np.random.default_rng(seed).normal(size=(rows, len(NM))) * size
    cells = [[notation.format(x).replace(".", dialect[1]) for x in row] for row in values.tolist()]
    table = wide(NM, cells, "wxyz"[:rows]) if is_wide else columns(NM, *cells)
    assert_holds(read(lines(table, dialect[0])), values, NM)


@pytest.mark.parametrize("cell", ["", "NA", "NaN", "n/a", "#DIV/0!", "inf", "1.#QNAN", "OVER"])
def test_an_unmeasured_cell_is_missing(cell):
    expected = SPECTRA.copy()
    expected[1, 2] = np.nan
    assert_holds(read(lines(changed(wide(), 2, 3, cell))), expected, NM)


@pytest.mark.parametrize("cell", ["about 3", "true", "1_0", "[1]", "0x1F", "1.2.3"])
def test_a_faulty_cell_is_named(cell):
    detail = refusal("not_a_number", lines(changed(wide(), 2, 3, cell)))
    assert f"sample.csv: Line 3, column 4: {cell!r}" in detail


@pytest.mark.parametrize(
    ("code", "rows"),
    [
        ("invalid_heading", changed(wide(), 0, 9, "11l6")),
        ("invalid_heading", changed(wide(), 0, 1, "about 1100")),
        ("invalid_heading", changed(matrix(), 0, 1, "")),
        ("not_a_number", changed(matrix(), 5, 0, "34O")),
        ("not_a_number", changed(columns(NM, SPECTRA[0]), 0, 1, "error")),
        ("duplicate_axis_point", changed(wide(), 0, 2, 1100)),
        ("ragged_table", [*wide()[:2], wide()[2][:-1], wide()[3]]),
        ("ragged_table", [*wide()[:2], [*wide()[2], 7], wide()[3]]),
        ("ragged_table", [wide()[0], *([*row, 7] for row in wide()[1:])]),
        ("cut_off_file", [*wide()[:3], wide()[3][:4]]),
        ("cut_off_file", wide()[:1]),
        ("cut_off_file", [["id", "nm", "value"], *LONG[:-1]]),
        ("cut_off_file", [["ex", "em", "value"], *LONG_EEM[:-2]]),
        ("number_too_large", changed(wide(), 1, 1, 1e60)),
        ("no_signal", wide(NM, 0 * SPECTRA)),
        ("unknown_format", [["Dear all"], ["the lamp is broken"]]),
    ],
)
def test_an_inconsistent_table_is_refused(code, rows):
    refusal(code, lines(rows))


@pytest.mark.parametrize(
    ("notation", "lost"), [("{:.4f}", 1), ("{:.4g}", 4), ("{:#.4g}", 1), ("{}", 9)]
)
def test_a_cut_in_the_last_number_is_noticed_from_the_others(notation, lost):
    cells = [
        notation.format(y)
        for y in np.geomspace(np.e / 2, 9 * np.pi, 60) * (1e-6 if lost == 4 else 1)
    ]
    text = lines(columns(range(400, 460), cells))
    assert noted(read(text[:-1]), "no line end")
    refusal("cut_off_file", text[: -1 - lost])


def test_decimal_commas_between_commas_are_refused():
    refusal(
        "ambiguous_number", lines([[comma(nm), comma(y / 10)] for nm, y in columns(NM, SPECTRA[0])])
    )


def test_a_mark_that_could_be_either_is_asked_for():
    text = "id;400;402\na;1,234;2,500\n"
    assert "`decimal_mark`" in refusal("ambiguous_number", text)
    assert_holds(read(text, decimal_mark=","), [1.234, 2.5], [400, 402])
    assert_holds(read(text, decimal_mark="."), [1234, 2500], [400, 402])


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1\xa0234,5", "1'234.5", "１２３４.５"])
def test_a_number_that_speaks_for_itself_is_read(cell):
    assert_holds(read(f"id;400;402\na;{cell};2\n"), [1234.5, 2], [400, 402])


@pytest.mark.parametrize(
    ("name", "encoding", "hints"),
    [
        ("Müller µ", "cp1252", {}),
        ("Rød", "cp1252", {}),
        ("µg", "cp1252", {}),
        ("é", "utf-8", {}),
        ("Protéine (µg/L)", "cp1252", {}),
        ("Protéine (µg/L)", "utf-8", {}),
        ("Año µg/L", "utf-8-sig", {}),
        ("標準コーヒー", "cp932", {}),
        ("試料の一番", "cp932", {"encoding": "cp932"}),
        ("Проба", "cp1251", {"encoding": "windows-1251"}),
        ("样品", "utf-16", {}),
    ],
)
def test_text_in_other_encodings(name, encoding, hints):
    assert ids(read(lines(wide(names=[name, "b", "c"])).encode(encoding), **hints))[0] == name


def test_orientation_comes_from_the_values_where_the_ranges_are_alike():
    nm = np.arange(250.0, 450, 10)
    values = 1 + 100 * np.exp(-(((nm[:, None] - 280) / 20) ** 2) - ((nm - 380) / 30) ** 2)
    for rows in (matrix("", nm, nm, values), matrix("", nm, nm, values.T)):
        reading = read(lines(rows))
        assert_holds(reading, values, nm, nm)
        assert noted(reading, "`orientation`")


def test_orientation_is_asked_for_where_nothing_shows_it():
    nm = np.arange(250.0, 300, 10)
    values = 100 + np.arange(25.0).reshape(5, 5)
    text = lines(matrix("", nm, nm, values))
    assert "`orientation`" in refusal("orientation_needed", text)
    assert_holds(read(text, orientation="excitation_down"), values, nm, nm)
    assert_holds(read(text, orientation="excitation_across"), values.T, nm, nm)
    assert_holds(read(text, orientation="spectra_in_columns"), values.T, nm)


@pytest.mark.parametrize("corner", ["ID", "Glucose (mg/L)", "time (s)"])
def test_numbers_down_the_side_need_not_be_wavelengths(corner):
    assert_holds(read(lines(matrix(corner, EM, EX, EEM))), EEM, EM)


def test_numbers_without_an_axis():
    text = lines(SPECTRA)
    assert "`axis`" in refusal("axis_needed", text)
    assert_holds(read(text, axis="1100:1138:2"), SPECTRA, NM)
    assert_holds(read(lines(SPECTRA.T), axis="1100:1138:2"), SPECTRA, NM)
    assert_holds(read(text, axis_unit="index"), SPECTRA, range(1, 21))
    assert_holds(read(lines(EEM.T), excitation_nm="250:300:10", emission_nm=list(EM)), EEM, EX, EM)
    refusal("shape_mismatch", text, axis="1100:1140:2")


def test_no_row_is_lost_for_a_heading_that_is_not_there():
    assert ids(read(lines(wide()[1:]), axis="1100:1138:2")) == list("abc")
    assert_holds(read(lines([NM, *SPECTRA])), SPECTRA, NM)


@pytest.mark.parametrize("headings", [[f"wl{i}" for i in range(1, 21)], range(20)])
def test_channel_numbers_are_not_wavelengths(headings):
    text = lines(wide(headings))
    refusal("axis_needed", text)
    refusal("axis_needed", text, axis_unit="nm")
    assert_holds(read(text, axis="1138:1100:2"), SPECTRA[:, ::-1], NM)


@pytest.mark.parametrize(
    ("heading", "points", "unit", "is_guess"),
    [
        ("x", NM, "nm", True),
        ("x", 4 * NM, "cm-1", True),
        ("Wavenumber", NM, "cm-1", False),
        ("x [cm^-1]", NM, "cm-1", False),
        ("Wavelength (µm)", NM / 1000, "nm", False),
    ],
)
def test_the_axis_unit_is_read_or_guessed_openly(heading, points, unit, is_guess):
    reading = read(lines([[heading, "y"], *columns(points, SPECTRA[0])]))
    (axis,) = reading.spectra.header.grid.axes
    assert (axis.unit, noted(reading, "`axis_unit`")) == (unit, is_guess)
    assert axis.points[0] in (1100, 4400)


def test_a_form_field_cannot_overrule_the_file():
    text = lines([["Wavelength (nm)", "%T"], *columns(NM, SPECTRA[0])])
    assert read(text).spectra.header.grid.signal == "transmittance_percent"
    for hints in ({"axis_unit": "cm-1"}, {"signal": "absorbance"}, {"kind": "eem"}):
        assert f"`{next(iter(hints))}`" in refusal("hint_conflict", text, **hints)
    refusal("hint_conflict", text, axis="1:20:1")
    refusal("hint_conflict", text, orientation="excitation_down")
    refusal("hint_conflict", lines(matrix()), excitation_nm="200:250:10")


DESCRIBED = lines(
    [*side, *spectrum[1:]]
    for side, spectrum in zip(
        [
            ["Lab code", "Year", "Cereal", "Protein (%)", "Cr(VI)"],
            ["007", 2021, "oats", 10.5, "<0.1"],
            ["007", 2021, "oats", 10.5, 2],
            ["NA", 2022, "rye", "", 3],
        ],
        wide(),
        strict=True,
    )
)


def test_columns_beside_the_spectra():
    reading = read(DESCRIBED, id_column="lab code")
    found = samples(reading)
    assert list(found) == ["007#1", "007#2", "NA"]
    assert [s.group for s in found.values()] == ["007", "007", None]
    assert [s.concentrations for s in found.values()] == [
        {"Protein": 10.5},
        {"Protein": 10.5, "Cr(VI)": 2},
        {"Cr(VI)": 3},
    ]
    assert found["NA"].metadata == {"Year": "2022", "Cereal": "rye"}
    assert reading.spectra.header.units == {"Protein": "%"}
    assert noted(reading, "`reference_columns`")


def test_the_references_can_be_named():
    found = samples(read(DESCRIBED, reference_columns="Year", id_column="none"))
    assert found["sample-3"].concentrations == {"Year": 2022}
    assert not samples(read(DESCRIBED, reference_columns="none"))["sample-1"].concentrations
    assert "'Protien'" in refusal("hint_conflict", DESCRIBED, reference_columns="Protien")


def test_rows_above_spectra_in_columns_describe_them():
    found = samples(read(lines([DOWN[0], ["Protein (%)", 10, 11.5, 12], *DOWN[1:]])))
    assert [found[name].concentrations["Protein"] for name in "abc"] == [10, 11.5, 12]


def test_a_totals_row_is_no_sample():
    reading = read(lines([*wide(), ["Total", *SPECTRA.sum(axis=0)]]))
    assert ids(reading) == list("abc")
    assert noted(reading, "line 5")


def test_a_long_table_of_eems_with_references():
    rows = [
        [name, 5 * k, *row[:2], k * row[2]] for k, name in ((1, "a"), (2, "b")) for row in LONG_EEM
    ]
    reading = read(lines([["sample", "tyrosine (µM)", "Excitation", "Emission", "value"], *rows]))
    assert_holds(reading, [EEM, 2 * EEM], EX, EM)
    assert samples(reading)["b"].concentrations == {"tyrosine": 10}


def test_stacked_scans_need_their_excitation():
    text = lines([row[1:] for row in LONG_EEM], "\t")
    assert "`excitation_nm`" in refusal("axis_needed", text)
    assert_holds(read(text, excitation_nm="250:300:10"), EEM, EX, EM)
    refusal("hint_conflict", text, excitation_nm="250:310:10")
    refusal("cut_off_file", lines([row[1:] for row in LONG_EEM[:-1]]), excitation_nm="250:300:10")


def test_round_amounts_of_an_analyte_are_not_taken_for_excitation():
    refusal("orientation_needed", lines(matrix("glucose", NM - 700, [200, 300, 400], SPECTRA)))


def test_tables_pasted_below_each_other_are_refused():
    for second in (wide(), wide(NM + 1)):
        assert "Line 5" in refusal("invalid_heading", lines(wide() + second))


@pytest.mark.parametrize("head", ["Wavelength (nm) a b c\n", "# nm a b c\n"])
def test_headings_between_spaces(head):
    reading = read(head + lines(DOWN[1:], "  "))
    assert_holds(reading, SPECTRA, NM)
    assert ids(reading) == list("abc")


def test_a_closing_line_needs_no_line_end():
    assert_holds(read(lines(columns(NM, SPECTRA[0])) + ">>>End<<<"), SPECTRA[0], NM)


def test_one_signal_is_read_of_several():
    text = lines(
        [["nm", "Lamp", "Abs", "Transmittance"], *columns(NM, *(SPECTRA * [[1], [1], [50]]))]
    )
    assert_holds(read(text), SPECTRA[1], NM)
    chosen = read(text, signal="transmittance")
    assert_holds(chosen, 50 * SPECTRA[2], NM)
    assert chosen.spectra.header.grid.signal == "transmittance_percent"
    pairs = [["Baseline", "", "a", "", "b", ""], ["nm", "%T", "nm", "Abs", "nm", "Abs"], *PAIRS]
    assert ids(read(lines(pairs))) == ["a", "b"]


@pytest.mark.parametrize(
    "rows",
    [matrix("t (s)", NM, [0, 5, 10], SPECTRA), matrix("nm / time (s)", [0, 5, 10], NM, SPECTRA.T)],
)
def test_a_series_in_time(rows):
    header = read(lines(rows)).spectra.header
    assert ([s.time for s in header.samples], header.time_unit) == ([0, 5, 10], "s")


def test_replicates_in_a_long_table():
    reading = read(lines([["id", "nm", "value"], *(["a", *row[1:]] for row in LONG)]))
    assert_holds(reading, SPECTRA, NM)
    assert ids(reading) == ["a#1", "a#2", "a#3"]
