"""SENAITE's two-dimensional CSV: a row for each sample, a column for each keyword, no quoting."""

import re
from collections.abc import Sequence

from app.schemas.resources import Result
from app.schemas.spreadsheet import as_text_cell

_END = "end"
_KEYWORD = re.compile(r"\w[\w+.-]*", re.ASCII)


def objection(result: Result) -> str | None:
    """Why SENAITE would not store a plain value as it is meant."""
    sample, keyword = result.sample_id, result.analyte
    if str(result.reported).startswith("-"):
        return f"SENAITE would store {result.reported} as zero."
    if "," in sample or sample.startswith(_END) or as_text_cell(sample.strip()) != sample:
        return "SENAITE or a spreadsheet would misread the sample's id."
    if not _KEYWORD.fullmatch(keyword) or keyword == _END:
        return f"'{keyword}' is not a SENAITE keyword. Map the analyte to one."
    return None


def as_csv(results: Sequence[Result]) -> str:
    """Of results without an objection."""
    keywords = list(dict.fromkeys(result.analyte for result in results))
    by_sample: dict[str, dict[str, str | None]] = {}
    for result in results:
        by_sample.setdefault(result.sample_id, {})[result.analyte] = result.reported
    rows = [["SampleID", *keywords]] + [
        [sample, *(values.get(keyword) or "" for keyword in keywords)]
        for sample, values in by_sample.items()
    ]
    # SENAITE discards the last cell of every row.
    return "".join(",".join([*row, _END]) + "\n" for row in rows)
