"""A set of spectra as a wide CSV that the readers take back.

An EEM or an array has a row for each point of its leading axes, and what is known of a sample
stands in the first of its rows.
"""

import csv
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import orjson

from app.readers.tables.analytes import is_plain_reference
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Handling, SpectraHeader, SpectraSet
from app.schemas.spreadsheet import as_text_cell


def spectra_as_csv(spectra: SpectraSet) -> Iterator[str]:
    """Line by line."""
    header = spectra.header
    *leading, last = header.grid.axes
    described = [_of_sample(sample, header.units) for sample in header.samples]
    described[0] |= _of_set(header)
    headings = list(dict.fromkeys(heading for facts in described for heading in facts))
    is_eem = header.grid.kind == "eem"
    ways = ["excitation_nm" if is_eem else f"axis: {a.name} [{a.unit or ''}]" for a in leading]
    yield _line(["id", *headings, *ways], np.array(last.points))
    for sample, facts, values in zip(header.samples, described, spectra.values, strict=True):
        places = itertools.product(*(axis.points for axis in leading))
        for place, row in zip(places, values.reshape(-1, len(last.points)), strict=True):
            yield _line([sample.id, *(facts.get(heading) for heading in headings), *place], row)
            facts = {}


def _of_sample(sample: SampleInfo, units: dict[str, str]) -> dict[str, Any]:
    fields = sample.model_dump(mode="json", exclude_defaults=True, exclude={"id", "spike"})
    amounts = fields.pop("concentrations", {})
    facts = {_heading(analyte, units.get(analyte)): value for analyte, value in amounts.items()}
    if spike := sample.spike:
        fields |= {"spike_of": spike.of, "sample_fraction": spike.sample_fraction}
        fields |= {f"added: {k} [{units.get(k, '')}]": value for k, value in spike.added.items()}
    return facts | fields


def _heading(analyte: str, unit: str | None) -> str:
    plain = f"{analyte} ({unit})" if unit else analyte
    is_safe = is_plain_reference(plain, analyte, unit)
    return plain if is_safe else f"reference: {analyte} [{unit or ''}]"


def _of_set(header: SpectraHeader) -> dict[str, Any]:
    grid = header.grid
    facts = {
        "signal": grid.signal,
        "axis_name": grid.axes[-1].name if grid.kind == "array" else None,
        "axis_unit": grid.axes[-1].unit if grid.kind != "eem" else None,
        "time_unit": header.time_unit,
    } | header.model_dump(mode="json", include=set(Handling.model_fields))
    return {name: value for name, value in facts.items() if value}


def _line(cells: Iterable[Any], numbers: Any) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=",").writerow(map(_cell, cells))
    row = np.ascontiguousarray(numbers, dtype=np.float64)
    digits = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY)[1:-1].decode()
    return f"{text.getvalue()}{digits.replace('null', '')}\r\n"


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text_cell(value)
    return orjson.dumps(value).decode() if isinstance(value, dict | bool) else value
