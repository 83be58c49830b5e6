"""Real exports and their right readings, which are kept beside the checkout and not in it."""

import json

import numpy as np
import pytest

from app.errors import AssaydError
from tests.readers.reading import ids, read, refusal, samples
from tests.support import public_data

FOLDER = public_data.FOLDER.parent / "instrument-files"
pytestmark = pytest.mark.skipif(
    not FOLDER.exists(), reason="the real exports are not at ../shared/instrument-files"
)
EXPECTED = json.loads((FOLDER / "expected.json").read_text()) if FOLDER.exists() else []
BY_FILE = {entry["file"]: entry for entry in EXPECTED}
EXCERPT, BUCHI = "edinburgh/F900.txt", "jcamp-dx-buchi-nir/nircal_12_blocks.dx"
STACKED = "shimadzu-rf/stacked_no_excitation.TXT"
MISSING_FACTS = {
    "matlab/als2004dataset.MAT": ("variable_needed", {"variable": "MATRIX"}),
    "wide-csv/peach_spectra_brix.csv": ("axis_needed", {"axis_unit": "index"}),
    STACKED: ("axis_needed", {"kind": "spectrum"}),
}
WHOLE = [name for name in BY_FILE if name not in (EXCERPT, BUCHI)]
# Their headers or structure say how much must follow.
SELF_CHECKING = ("asd", "bruker", "foss", "galactic", "hitachi", "inno", "jasco", "jcamp", "perkin")


def content(name):
    return (FOLDER / name).read_bytes()


def reading_of(name, data=None, **hints):
    hints = hints or MISSING_FACTS.get(name, ("", {}))[1]
    return read({"upload": content(name) if data is None else data}, **hints)


def assert_probe(spectra, sample, place, value):
    cell = []
    for points, wanted in zip(spectra.header.grid.points(), place, strict=True):
        cell.append(np.abs(points - wanted).argmin())
        assert abs(points[cell[-1]] - wanted) <= 0.05 * np.diff(points).mean()
    assert spectra.values[sample, *cell] == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("name", WHOLE)
def test_reads_as_expected(name):
    expected, reading = BY_FILE[name], reading_of(name)
    spectra, grid = reading.spectra, reading.spectra.header.grid

    assert (grid.kind, len(spectra.values)) == (expected["kind"], expected["n_spectra"])
    for axis in grid.axes:
        found = [axis.points[0], axis.points[-1], len(axis.points)]
        assert found == pytest.approx(expected[axis.name], rel=1e-6)
        assert axis.unit == expected.get("axis_unit", "nm")
    for *place, value in expected["probes"]:
        sample = 0 if grid.kind == "eem" else place.pop(0)
        assert_probe(spectra, sample, place, value)
    if probe := expected.get("last_sample_probe"):
        assert_probe(spectra, -1, probe[:2], probe[2])
        assert ids(reading) == expected["samples"]
    if time := expected.get("time"):
        times = [sample.time for sample in spectra.header.samples]
        assert [times[0], times[-1], len(times)] == pytest.approx(time)
    for sample, *place, value in expected.get("reflectance_probes", []):
        assert_probe(reading_of(name, signal="reflectance").spectra, sample, place, value)


@pytest.mark.parametrize("name", MISSING_FACTS)
def test_a_missing_fact_is_asked_for_by_its_field(name):
    code, hints = MISSING_FACTS[name]
    assert f"`{next(iter(hints))}" in refusal(code, content(name))


def test_stacked_scans_become_an_eem_with_their_excitation():
    reading = reading_of(STACKED, excitation_nm="230:450:5")
    np.testing.assert_array_equal(reading.spectra.values[0], reading_of(STACKED).spectra.values)


def test_an_excerpt_is_refused_as_cut_off():
    assert "700" in refusal("cut_off_file", content(EXCERPT))


def test_buchi_references_are_not_samples():
    measured, references = reading_of(BUCHI), reading_of(BUCHI, signal="intensity")

    assert [s.group for s in samples(measured).values()] == ["E17-A_4"] * 3 + ["E17-A_3"] * 3
    for block, *place, value in BY_FILE[BUCHI]["probes"]:
        assert_probe((measured, references)[block % 2].spectra, block // 2, place, value)


@pytest.mark.parametrize(
    ("name", "signal"),
    [
        ("asd/44231B009-1-FW300000.asd", "reflectance"),
        ("asd/v6sample00000.asd", "intensity"),
        ("bruker-opus/test_spectra.0", "reflectance"),
        ("innospectra-csv/white_reference.csv", "absorbance"),
        ("jcamp-dx/dupdec1.jdx", "transmittance_percent"),
        ("jcamp-dx/sqzdupd1.jdx", "transmittance"),
        ("perkinelmer-sp/spectra.sp", "absorbance"),
        ("thermo-omnic/polyethylene.spa", "reflectance_percent"),
        ("wide-xlsx/micronir_K.xlsx", "absorbance"),
    ],
)
def test_the_signal_is_the_files_own(name, signal):
    assert reading_of(name).spectra.header.grid.signal == signal


def test_a_year_is_no_analyte():
    sample = samples(reading_of("wide-csv/foss_barley.csv"))["7693"]
    assert sample.concentrations == {"Moisture": 10.4, "Protein": 11.2}
    assert sample.metadata["Year"] == "1999"


def test_aqualog_says_whether_its_blank_is_subtracted():
    assert reading_of("horiba-aqualog/M3PEM.dat").spectra.header.blank_subtracted
    assert not reading_of("horiba-aqualog/M3BEM.dat").spectra.header.blank_subtracted


@pytest.mark.parametrize("name", [name for name in BY_FILE if name.startswith("bruker")])
def test_opus_agrees_with_brukeropus(name):
    peer = pytest.importorskip("brukeropus").read_opus(FOLDER / name)
    result = peer.a if "a" in peer.data_keys else peer.r
    np.testing.assert_allclose(reading_of(name).spectra.values[0], result.y[::-1], rtol=1e-6)


@pytest.mark.parametrize("name", [name for name in WHOLE if name.startswith(SELF_CHECKING)])
def test_a_cut_is_refused_unless_the_spectra_are_whole(name):
    whole, data = reading_of(name).spectra.values, content(name)
    for length in np.random.default_rng(0).integers(len(data), size=6):
        try:
            values = reading_of(name, data[:length]).spectra.values
        except AssaydError:
            continue
        np.testing.assert_array_equal(values, whole)
