"""Several files at once, containers, limits and the form's fields."""

import io
import tracemalloc
import zipfile

import numpy as np
import pytest
from pydantic import ValidationError

from app.schemas.uploads import ReadingHints
from tests.readers import writers as w
from tests.readers.reading import assert_holds, ids, noted, read, refusal
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA

GRID = np.arange(1000.0, 1200, 2)


def band(points):
    return np.exp(-(((points - 1100) / 20) ** 2))


def scan(points, heading="nm,y\n"):
    return heading + w.lines(w.columns(points, band(points)))


def test_slightly_different_grids_become_the_commonest_one():
    files = {"odd": scan(GRID * 1.001 + 1.5), "a": scan(GRID), "b": scan(GRID[::-1])}
    reading = read(files)

    (points,) = reading.spectra.header.grid.points()
    np.testing.assert_array_equal(points, GRID[1:])
    np.testing.assert_allclose(reading.spectra.values, [band(points)] * 3, atol=5e-5)
    assert noted(reading, "'odd': interpolated onto the grid of 'a'")


def test_regridding_keeps_missing_cells_from_spreading():
    holed = w.matrix(down=EM + 1e-4)
    holed[5][2] = ""
    values = read({"a": w.lines(w.matrix()), "b": w.lines(holed)}).spectra.values
    assert np.argwhere(np.isnan(values)).tolist() == [[1, 1, 4]]


@pytest.mark.parametrize(
    "other",
    [
        scan(GRID[:80]),
        scan(GRID[::3]),
        scan(np.delete(GRID, range(40, 50))),
        scan(GRID, "cm-1,y\n"),
    ],
)
def test_other_grids_are_refused(other):
    assert "'b' has axis" in refusal("grids_differ", {"a": scan(GRID), "b": other})


def test_signals_do_not_mix():
    refusal("mixed_files", {"a": scan(GRID, "nm,Abs\n"), "b": scan(GRID, "nm,%R\n")})


def test_a_zip_is_read_in_natural_order_without_its_litter():
    members = {
        "s10.jdx": w.jcamp(),
        "s2.spc": w.spc(SPECTRA[:1]),
        "in.zip": w.zipped({"x.asd": w.old_spc()}),
    }
    litter = {"__MACOSX/._s2.spc": b"\0\5", "folder/": b"", "README.txt": "Measured in May"}
    reading = read({"day.zip": w.zipped(members | litter)})
    assert ids(reading) == ["x", "s2", "s10"]
    assert reading.files[0].name == "day.zip/in.zip/x.asd"
    assert noted(reading, "README.txt")


def test_one_bad_member_refuses_the_zip():
    archive = w.zipped({"good.jdx": w.jcamp(), "bad.jdx": w.jcamp()[:-20]})
    assert refusal("cut_off_file", {"day.zip": archive}).startswith("day.zip/bad.jdx: ")


def test_namesakes_in_different_folders_are_told_apart():
    archive = w.zipped({"mon/a.jdx": w.jcamp(), "tue/a.jdx": w.jcamp()})
    assert ids(read({"z.zip": archive})) == ["z.zip/mon/a.jdx", "z.zip/tue/a.jdx"]


def test_a_sheet_for_each_eem():
    reading = read(
        w.xlsx(Info=[["Measured in May"]], tea=w.matrix(), cola=w.matrix(values=2 * EEM.T))
    )
    assert ids(reading) == ["tea", "cola"]
    assert_holds(reading, [EEM, 2 * EEM], EX, EM)


def test_several_tables_in_a_workbook_need_the_sheet():
    workbook = w.xlsx(raw=w.wide(), corrected=w.wide(values=2 * SPECTRA))
    assert "`sheet`" in refusal("sheet_needed", workbook)
    assert_holds(read(workbook, sheet="corrected"), 2 * SPECTRA, NM)


def test_a_formatted_cell_far_away_does_no_harm():
    rows = "".join(
        f'<row r="{r}"><c r="A{r}"><v>{400 + r}</v></c><c r="B{r}"><v>{r}</v></c></row>'
        for r in (1, 2)
    )
    far = '<row r="1048576"><c r="XFD1048576" s="0"/></row>'
    assert_holds(read(w.xlsx(s=rows + far)), [1, 2], [401, 402])


def nested(depth):
    return w.zipped({"a.zip": nested(depth - 1)}) if depth else w.jcamp()


def with_shared_text(text, uses, declared=1):
    workbook = zipfile.ZipFile(io.BytesIO(w.xlsx(s='<row><c t="s"><v>0</v></c></row>' * uses)))
    texts = {"xl/sharedStrings.xml": f'<sst uniqueCount="{declared}"><si><t>{text}</t></si></sst>'}
    return w.zipped({name: workbook.read(name) for name in workbook.namelist()} | texts)


ONE = "<c><v>1</v></c>"
BOMBS = {
    "zip": ("expansion_too_large", lambda: w.zipped({"a.csv": bytes(70 * 2**20)})),
    "far cell": (
        "expansion_too_large",
        lambda: w.xlsx(s=f'<row>{ONE}<c r="XFD1048576"><v>1</v></c></row>'),
    ),
    "far row": (
        "expansion_too_large",
        lambda: w.xlsx(s=f'<row>{ONE * 999}</row><row r="999999">{ONE}</row>'),
    ),
    "shared text": ("expansion_too_large", lambda: with_shared_text("x" * 10**6, 2000)),
    "declared text": ("damaged_file", lambda: with_shared_text("x", 1, declared=10**15)),
    "repeat count": ("expansion_too_large", lambda: w.jcamp("1AS0000000\n", count=10**7)),
    "nested": ("unsupported_format", lambda: nested(3)),
    "bzip2": ("unsupported_format", lambda: w.zipped({"a": "1"}, zipfile.ZIP_BZIP2)),
    "npy shape": (
        "cut_off_file",
        lambda: w.zipped(
            {"X.npy": w.npz(X=SPECTRA)[55:].replace(b"(3, 20), }       ", b"(3, 900000000), }")}
        ),
    ),
}


@pytest.mark.parametrize("name", BOMBS)
def test_what_would_expand_beyond_reason_is_refused_before_it_does(name):
    code, make = BOMBS[name]
    content = make()
    read(w.xlsx(s=w.wide()))  # so that imports do not count
    tracemalloc.start()
    try:
        refusal(code, content)
        assert tracemalloc.get_traced_memory()[1] < 10e6
    finally:
        tracemalloc.stop()


def test_compressed_matlab_variables_are_limited():
    refusal("expansion_too_large", w.mat_of(bytes(65 * 2**20)))


def test_form_fields_arrive_as_text():
    hints = ReadingHints.model_validate(
        {
            "axis": "[1, 2.5; 3]",
            "emission_nm": "300:290:5",
            "reference_columns": "1,3-diol; fat",
            "signal": "",
        }
    )
    assert (hints.axis, hints.emission_nm) == ([1, 2.5, 3], [300, 295, 290])
    assert (hints.reference_columns, hints.signal) == (["1,3-diol", "fat"], None)


@pytest.mark.parametrize(
    "fields",
    [{"axis": text} for text in ("1:10:4", "1:9:0", "0:1e12:1", "1:nan:1", "1,nan", "5", "a:b")]
    + [{"encoding": name} for name in ("klingon", "zlib", "punycode")]
    + [{"orientaton": "excitation_down"}],
)
def test_a_faulty_form_field_is_refused(fields):
    with pytest.raises(ValidationError):
        ReadingHints.model_validate(fields)
