import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.lims import flat_csv
from app.lims.mapping import mapped
from app.lims.messages import sort_out
from app.schemas.base import Reason
from app.schemas.deliveries import AnalyteMapping, CsvLayout, DestinationSettings
from app.schemas.resources import Delivered, Result, Superseded
from app.schemas.spreadsheet import from_text_cell
from tests.harness.calls import fitted, unknowns
from tests.support.payloads import predict

BELOW_LOQ = {"qualifier": "<LOQ", "reported": "<5.8", "concentration": None}


@pytest.fixture(scope="module")
def like(client):
    result = Result.model_validate(predict(client, fitted(client), unknowns())["results"][0])
    return lambda **changes: result.model_copy(update=changes)


def rerun(delivered):
    earlier = (
        None
        if delivered is None
        else Delivered(result_id="res_1", calibration_name="n", has_value=delivered)
    )
    return {"supersedes": Superseded(result_id="res_2", reason="again", delivered=earlier)}


def doubted(code):
    return {"verdict": "warning", "reasons": [Reason(code=code, message="")]}


@pytest.mark.parametrize(
    ("change", "senaite", "bare", "whole"),
    [
        ({}, True, True, True),
        (BELOW_LOQ, False, False, True),
        ({"qualifier": ">range"}, False, False, True),
        (doubted("matrix_effect"), False, False, True),
        (doubted("qc_failed"), True, True, True),
        (rerun(delivered=True), False, False, True),
        (rerun(delivered=False), True, True, True),
        (rerun(delivered=None), True, True, True),
        ({"reported": "-0.3"}, False, True, True),
        ({"analyte": "vitamin B2"}, False, True, True),
    ],
)
def test_a_layout_gets_only_what_it_can_show(like, change, senaite, bare, whole):
    columns = {"sample_id": "Sample", "reported": "Result"}
    for layout, goes in (
        ({"name": "senaite"}, senaite),
        ({"name": "csv", "columns": columns}, bare),
        ({"name": "csv"}, whole),
    ):
        destination = DestinationSettings(
            name="d", target={"kind": "folder", "path": "/inbox", "layout": layout}
        )
        found = sort_out([like(**change)], destination)
        assert (len(found.to_send), len(found.held_back)) == (goes, not goes), layout


def test_a_misspelt_mapping_lets_nothing_through_unconverted(like):
    target = {"kind": "folder", "path": "/inbox"}
    destination = DestinationSettings(name="d", target=target, analytes={"A": {"unit": "mg/L"}})
    (held,) = sort_out([like(unit="ng/mL")], destination).held_back
    assert "'a'" in held.reason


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
