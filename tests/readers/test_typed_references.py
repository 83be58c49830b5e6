"""References tables as people type them."""

import pytest

from tests.readers.reading import read, refusal, samples
from tests.readers.writers import lines, wide

WIDE = lines(wide(names=["std1", "std 2", "tap_water"]))


def known(reading):
    return [sample.concentrations for sample in samples(reading).values()]


def test_a_row_for_each_analyte():
    table = (
        "Sample,Compound,Conc.,Unit\n"
        "std1,quinine,1,mg/L\nstd1,tyrosine,20,µM\nstd 2,tyrosine,40,µM\ntap_water,quinine,ND,\n"
    )
    reading = read(WIDE, table)
    assert known(reading) == [{"quinine": 1, "tyrosine": 20}, {"tyrosine": 40}, {}]
    assert reading.spectra.header.units == {"quinine": "mg/L", "tyrosine": "µM"}
    refusal("invalid_references", WIDE, table + "std1,quinine,2,mg/L\n")


def test_a_column_of_units_belongs_to_the_numbers_on_its_left():
    table = "id,pH,quinine,unit\nstd1,7,1,mg/L\nstd 2,7,2000,{}\ntap_water,7,0,mg/L\n"
    assert read(WIDE, table.format("mg/L")).spectra.header.units == {"quinine": "mg/L"}
    assert "'ug/L'" in refusal("invalid_references", WIDE, table.format("ug/L"))


def test_names_match_whatever_their_spacing_and_bookkeeping_is_no_analyte():
    rows = [["#", "Sample", "Fe mg L-1", "Fe SD", "Volume (mL)"]]
    rows += [[i, name, i, 0.1, 50] for i, name in enumerate(["Std 1", "STD_2", "Tap water"])]
    reading = read(WIDE, lines(rows))
    assert known(reading) == [{"Fe": 0}, {"Fe": 1}, {"Fe": 2}]
    assert reading.spectra.header.units == {"Fe": "mg L-1"}


@pytest.mark.parametrize(
    ("heading", "cell", "factor"),
    [
        ("Dilution", "1/10", 10),
        ("Fold dilution", "10-fold", 10),
        ("Dilution 1:x", "1 in 2,5", 2.5),
        ("Verdünnungsfaktor", "x10", 10),
        ("Factor de dilución", "undiluted", 1),
        ("dilution", "0,5", 0.5),
    ],
)
def test_dilutions(heading, cell, factor):
    reading = read(WIDE, f"id;{heading}\nstd1;{cell}\nstd 2;1\ntap_water;1\n")
    assert samples(reading)["std1"].dilution == factor


def test_a_fraction_of_sample_is_not_taken_for_a_dilution_factor():
    table = "id,dilutionfactor\nstd1,0.2\nstd 2,1\ntap_water,1\n"
    assert "Write 5 " in refusal("invalid_sample", WIDE, table)


def test_the_form_gives_the_dilution_where_the_table_does_not():
    reading = read(WIDE, "id,dilution\nstd1,2\nstd 2,\ntap_water,\n", dilution="10")
    assert [sample.dilution for sample in samples(reading).values()] == [2, 10, 10]
