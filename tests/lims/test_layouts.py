import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.lims import flat_csv, senaite
from app.lims.mapping import mapped
from app.schemas.deliveries import AnalyteMapping, CsvLayout
from app.schemas.resources import Result, Superseded
from app.schemas.spreadsheet import from_text_cell
from tests.harness.calls import fitted, unknowns
from tests.support.payloads import predict

BELOW_LOQ = {"qualifier": "<LOQ", "reported": "<5.8", "concentration": None}


@pytest.fixture(scope="module")
def like(client):
    result = Result.model_validate(predict(client, fitted(client), unknowns())["results"][0])
    return lambda **changes: result.model_copy(update=changes)


@pytest.mark.parametrize(
    "change",
    [
        BELOW_LOQ,
        {"qualifier": ">range"},
        {"reported": "-0.3"},
        {"analyte": "vitamin B2"},
        {"supersedes": Superseded(result_id="res_1", reason="rerun")},
    ],
)
def test_senaite_would_corrupt_these(like, change):
    assert senaite.objection(like()) is None
    assert senaite.objection(like(**change))


@given(
    st.text(st.characters(min_codepoint=32, codec="utf-8"), min_size=1),
    st.sampled_from(",;\t|"),
    st.sampled_from(".,"),
)
def test_text_stays_text_and_the_qualifier_survives(like, text, delimiter, mark):
    layout = CsvLayout(delimiter=delimiter, decimal_mark=mark)
    written = flat_csv.as_csv(
        [like(sample_id=text, unit=f"={text}", lod=-1.5, **BELOW_LOQ)], layout
    )

    (row,) = csv.DictReader(io.StringIO(written, newline=""), delimiter=delimiter)
    assert (from_text_cell(row["sample_id"]), row["unit"]) == (text, f"'={text}")
    assert not row["sample_id"].lstrip().startswith(tuple("=+-@"))
    assert (row["concentration"], row["qualifier"]) == ("", "<LOQ")
    assert (row["reported"], row["lod"]) == (f"<5{mark}8", f"-1{mark}5")


@pytest.mark.parametrize(
    ("reported", "unit", "expected"),
    [("64.20", "mg/L", "0.06420"), ("<5.8", "ng/L", "<5800"), ("64.2", "µg/L", "64.2")],
)
def test_a_new_unit_moves_the_point_and_keeps_the_digits(like, reported, unit, expected):
    assert (
        mapped(like(unit="ng/mL", reported=reported), AnalyteMapping(unit=unit)).reported
        == expected
    )


def test_a_unit_that_does_not_convert_gives_nothing(like):
    assert mapped(like(unit="ng/mL"), AnalyteMapping(unit="nmol/L")) is None
