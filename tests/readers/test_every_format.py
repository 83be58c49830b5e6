"""Each parser on a file of our own: whole, cut at every length, and with bytes changed."""

import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import AssaydError
from app.readers.catalogue import FORMATS
from tests.readers import writers as w
from tests.readers.reading import assert_holds, read
from tests.readers.writers import EEM, EM, EX, NM, SPECTRA

LONG = [
    [name, nm, y] for name, row in zip("abc", SPECTRA, strict=True) for nm, y in w.columns(NM, row)
]
ONE, THREE, MATRIX = (SPECTRA[0], NM), (SPECTRA, NM), (EEM, EX, EM)
# The file, its format, and its values and axes
FILES = {
    "asd": (w.asd(), "asd", ONE),
    "foss": (w.foss(), "foss-nir", THREE),
    "opus": (w.opus(), "bruker-opus", (SPECTRA[0], 4 * NM)),
    "omnic": (w.omnic(), "thermo-omnic", THREE),
    "sp": (w.perkinelmer_sp(), "perkinelmer-sp", ONE),
    "spc": (w.spc(), "galactic-spc", THREE),
    "old spc": (w.old_spc(), "galactic-spc", ONE),
    "jcamp": (w.jcamp(), "jcamp-dx", ONE),
    "ls55": (w.perkinelmer_text(), "perkinelmer-text", ONE),
    "hitachi": (w.hitachi(), "hitachi", MATRIX),
    "shimadzu": (w.shimadzu(), "shimadzu-rf", MATRIX),
    "jasco": (w.jasco(), "jasco", MATRIX),
    "edinburgh": (w.edinburgh(), "edinburgh", MATRIX),
    "innospectra": (w.innospectra(), "innospectra", ONE),
    "mat": (w.mat(X=SPECTRA, wavelength=NM), "matlab", THREE),
    "packed mat": (w.mat(True, wavelength=NM, X=SPECTRA), "matlab", THREE),
    "npz": (w.npz(X=SPECTRA, axis=NM), "numpy", THREE),
    "xlsx": (w.xlsx(data=w.wide()), "wide-table", THREE),
    "zip": (w.zipped({"a.csv": w.lines(w.wide())}), "wide-table", THREE),
    "cary": (w.cary(), "cary-eclipse", MATRIX),
    "aqualog": (w.aqualog(), "horiba-aqualog", (EEM, EX, EM + 0.173)),
    "time": (w.time_resolved(), "time-resolved-ascii", THREE),
    "matrix": (w.lines(w.matrix()), "eem-matrix", MATRIX),
    "wide": (w.lines(w.wide()), "wide-table", THREE),
    "long": (w.lines([["id", "nm", "value"], *LONG]), "long-table", THREE),
    "columns": (w.lines(w.columns(NM, SPECTRA[0])), "column-table", ONE),
}
# These declare no length, so what ends with a whole line is a smaller file of the same format.
UNDECLARED = {"cary", "aqualog", "time", "matrix", "wide", "long", "columns"}


def content(name):
    data = FILES[name][0]
    return data.encode() if isinstance(data, str) else data


def test_every_format_has_a_file_here():
    assert set(FORMATS) <= {format for _, format, _ in FILES.values()}


@pytest.mark.parametrize("name", FILES)
def test_is_read_by_its_content(name):
    _, format, expected = FILES[name]
    reading = read({"misleading.txt": content(name)})
    assert [file.format for file in reading.files] == [format]
    assert_holds(reading, *expected)


@pytest.mark.parametrize("name", FILES)
def test_a_cut_gives_a_refusal_or_the_right_values(name):
    data, whole = content(name), read(content(name)).spectra
    for length in {*range(0, len(data), 7), *range(len(data) - 12, len(data))}:
        try:
            reading = read(data[:length])
        except AssaydError:
            continue
        values, expected = reading.spectra.values, whole.values
        if name in UNDECLARED:
            expected = expected[tuple(map(slice, values.shape))]
        assert values.shape == expected.shape, length
        if (values != expected).any():
            # Digits lost from the very last number cannot always be seen, and then a note says so.
            assert (values != expected).sum() == 1, length
            assert any("no line end" in note for note in reading.notes), length


EDITS = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.integers(0, 8),
        st.binary(max_size=4)
        | st.sampled_from([b"\xff" * 4, b"\0" * 4, b"\xff\xff\xff\x7f", b"\0\0\xc0\x7f"])
        | st.sampled_from([b'"', b",", b";", b"\n", b"\t", b"-", b"1e999", b"9" * 30, b"nan"]),
        st.booleans(),
    ),
    min_size=1,
    max_size=3,
)


@pytest.mark.parametrize("name", FILES)
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(edits=EDITS)
def test_damage_gives_a_refusal_or_a_valid_set_at_little_cost(name, edits):
    data = bytearray(content(name))
    for where, removed, inserted, keeps_length in edits:
        at = int(where * len(data))
        data[at : at + (len(inserted) if keeps_length else removed)] = inserted
    tracemalloc.start()
    try:
        read(bytes(data))
    except AssaydError as error:
        assert error.detail.encode()  # noqa: PT017
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 50e6
