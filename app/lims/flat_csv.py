"""Results as CSV, a row for each sample and analyte."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import get_args

from app.schemas.deliveries import Column, CsvLayout
from app.schemas.resources import Result
from app.schemas.spreadsheet import as_text_cell

_DERIVED: dict[Column, Callable[[Result], object]] = {
    "result_id": lambda result: result.id,
    "interval_low": lambda result: result.interval and result.interval[0],
    "interval_high": lambda result: result.interval and result.interval[1],
    "recovery_percent": lambda result: result.recovery and result.recovery.percent,
    "reasons": lambda result: " ".join(reason.code for reason in result.reasons),
    "calibration": lambda result: result.calibration.name,
    "calibration_version": lambda result: result.calibration.version,
    "supersedes": lambda result: result.supersedes and result.supersedes.result_id,
}


def as_csv(results: Iterable[Result], layout: CsvLayout) -> str:
    columns = layout.columns or {name: name for name in get_args(Column)}
    writer = csv.writer(text := io.StringIO(), delimiter=layout.delimiter)
    writer.writerow(map(as_text_cell, columns.values()))
    writer.writerows(
        [_cell(result, column, layout.decimal_mark) for column in columns] for result in results
    )
    return text.getvalue()


def _cell(result: Result, column: Column, decimal_mark: str) -> object:
    value = _DERIVED[column](result) if column in _DERIVED else getattr(result, column)
    if isinstance(value, float) or (column == "reported" and value):
        return str(value).replace(".", decimal_mark)
    if isinstance(value, datetime):
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    # The qualifier is ours, and a lone equals sign is no formula.
    return as_text_cell(value) if isinstance(value, str) and column != "qualifier" else value
