"""What comes with uploaded files, and what is told of each."""

import codecs
import re
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from app.schemas.base import LARGEST_NUMBER, Label, Schema
from app.schemas.spectra_set import AxisUnit, Kind

_MOST_POINTS = 1_000_000


def _points(value: object) -> object:
    if not isinstance(value, str):
        return value
    if ":" not in value:
        return re.split(r"[,;\s]+", value.strip("[] \t\r\n"))
    try:
        first, last, step = map(float, value.split(":"))
        steps = abs((last - first) / step)
    except (ValueError, ZeroDivisionError):
        raise ValueError("should be first:last:step, such as 240:450:5") from None
    if not 1 <= steps < _MOST_POINTS or abs(steps - round(steps)) > 0.01:
        raise ValueError(f"should reach its last point in 1 to {_MOST_POINTS} whole steps")
    return [round(first + (last - first) * i / round(steps), 9) for i in range(round(steps) + 1)]


def _names(value: object) -> object:
    if not isinstance(value, str):
        return value
    names = [name.strip() for name in value.split(";" if ";" in value else ",")]
    return [] if names == ["none"] else [name for name in names if name]


def _encoding(name: str) -> str:
    with suppress(LookupError):
        "a".encode(name)
        if not re.search("idna|punycode|escape|utf-7", found := codecs.lookup(name).name):
            return found
    raise ValueError("should name a text encoding, such as cp1250")


_AS_TEXT = WithJsonSchema({"type": "string"})
Points = Annotated[
    list[Annotated[float, Field(ge=-LARGEST_NUMBER, le=LARGEST_NUMBER)]],
    Field(min_length=2, max_length=_MOST_POINTS, fail_fast=True),
    BeforeValidator(_points),
    _AS_TEXT,
]
Names = Annotated[list[Label], BeforeValidator(_names), _AS_TEXT]
Orientation = Literal[
    "excitation_across", "excitation_down", "spectra_in_rows", "spectra_in_columns"
]


class ReadingHints(Schema):
    """Form fields that settle what a file leaves open. They apply to every file of the upload."""

    kind: Kind | None = None
    """What a bare table or array holds. Files of another kind are refused."""
    orientation: Orientation | None = None
    """How a bare table or array lies: `excitation_across` or `excitation_down` for an EEM,
    `spectra_in_rows` or `spectra_in_columns` for one-way spectra."""
    excitation_nm: Points | None = None
    """For an EEM file without them, in the file's order: `240:450:5` or `240,245,250`."""
    emission_nm: Points | None = None
    """As `excitation_nm`."""
    axis: Points | None = None
    """For one-way spectra without an axis, in the file's order: `1100:2498:2` or a list."""
    axis_unit: AxisUnit | None = None
    """For a file that does not state it. `index` counts channels from 1 where there is no axis."""
    axes: Names | None = None
    """For the kind `array` in a .mat or .npz file: the arrays that hold its axes, in order."""
    signal: Label | None = None
    """What the values are, such as `absorbance`. Where a file holds several, the one to read."""
    variable: Label | None = None
    """The array that holds the spectra in a .mat or .npz file; the column, in a table."""
    sheet: Label | None = None
    """The sheet that holds the spectra in a workbook."""
    id_column: Label | None = None
    """The heading of the column that names the samples, or `none` to number them."""
    reference_columns: Names | None = None
    """The headings of the known concentrations, such as `Moisture,Protein`, or `none`. Separate
    them with semicolons if one holds a comma. In a .mat or .npz file, the names of arrays."""
    decimal_mark: Literal[".", ","] | None = None
    """For text in which `1,234` could mean either."""
    encoding: Annotated[Label, AfterValidator(_encoding)] | None = None
    """For text that is not Unicode or Western European, such as `cp932`, `cp1251` or `gbk`."""
    time_unit: Label | None = None
    """For a series whose file does not state it."""
    instrument: Label | None = None
    """Recorded with each sample that names none."""
    dilution: Annotated[float, Field(ge=1, le=LARGEST_NUMBER)] | None = None
    """How many times each sample was diluted, unless a table gives its own factor."""
    blank_subtracted: bool | None = None
    """A solvent blank has been subtracted already."""
    inner_filter_corrected: bool | None = None
    """The inner-filter effect has been corrected already."""
    raman_normalised: bool | None = None
    """The values are in Raman units already."""

    @model_validator(mode="before")
    @classmethod
    def _skip_empty_fields(cls, fields: Any) -> Any:
        """A browser sends the fields that were left empty too."""
        if not isinstance(fields, dict):
            return fields
        return {name: value for name, value in fields.items() if value != ""}


class FileReading(Schema):
    """What one file was taken for."""

    name: str
    """For a file in a zip, `archive.zip/file.csv`."""
    format: str
    sample_ids: list[str]
    """The samples that it gave, or that it is the absorbance of."""
