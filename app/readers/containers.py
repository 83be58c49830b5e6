"""Going through zips and workbooks, down to the files and sheets that hold spectra."""

import re
from dataclasses import dataclass, field, replace

import numpy as np

from app.errors import InvalidInput
from app.readers.archives import is_litter, is_zip
from app.readers.axes import settle_axes
from app.readers.catalogue import read_source
from app.readers.faults import hint_conflict, listed, located, unknown_format
from app.readers.formats import numpy_arrays
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables.headings import clean
from app.readers.workbooks.sheets import is_named_references, is_workbook, read_sheets
from app.schemas.base import LARGEST_NUMBER

_DEEPEST_ZIP = 2
_DOCUMENT = re.compile(r"(readme|licen[cs]e)(\.\w+)?|.*\.(pdf|md|docx?|png|jpe?g)", re.IGNORECASE)
_REFERENCES = re.compile(r"references\.(csv|tsv|txt|xlsx)", re.IGNORECASE)


@dataclass
class ReadFile:
    name: str
    format: str
    parts: list[Part]


@dataclass
class Contents:
    files: list[ReadFile] = field(default_factory=list)
    references: list[Source] = field(default_factory=list)
    """Tables that came among the files, or inside a zip."""
    other_sheets: list[Source] = field(default_factory=list)
    """Those without spectra, of which one may be a references table."""
    notes: list[tuple[str, str]] = field(default_factory=list)
    """Each with the name of its file."""

    def add_all(self, sources: list[Source], depth: int = 0) -> None:
        """A folder's files, or a zip's. One that is sent alone is spectra, whatever its name."""
        for source in sources:
            name = base_name(source.name) if depth or len(sources) > 1 else ""
            if _DOCUMENT.fullmatch(name):
                self.notes.append((source.name, "Left out, as a document."))
            elif _REFERENCES.fullmatch(name):
                self.references.append(source)
            else:
                self._add(source, depth)

    def _add(self, source: Source, depth: int) -> None:
        with located(source.name):
            source.allowance.add_file()
            is_packed = is_zip(source.content) and not numpy_arrays.recognises(source)
            if is_archive := is_packed and not is_workbook(source):
                if depth >= _DEEPEST_ZIP:
                    raise InvalidInput("unsupported_format", "Zips nest too deep. Unpack it.")
            else:
                found = _read_workbook(source, self.other_sheets) if is_packed else _read(source)
                self.files.append(ReadFile(source.name, *found))
                self.notes += [(source.name, note) for note in dict.fromkeys(source.notes)]
        if is_archive:
            self.add_all(_members(source), depth + 1)


def _members(archive: Source) -> list[Source]:
    return [
        replace(
            archive, name=f"{archive.name}/{clean(path)}", content=archive.members[path], notes=[]
        )
        for path in sorted(archive.members, key=_in_natural_order)
        if not is_litter(path)
    ]


def base_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2]


def _in_natural_order(path: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path[:500].casefold())


def _read(source: Source) -> tuple[str, list[Part]]:
    name, parts = read_source(source)
    for part in parts:
        source.allowance.add_spectra(len(part.values), part.values.size)
        settle_axes(part, source.hints, source.notes)
        _settle_values(part, source.notes)
    if not any((part.values > 0).any() or (part.values < 0).any() for part in parts):
        raise InvalidInput(
            "no_signal", "All its values are zero or missing. Check the measurement and the export."
        )
    return name, parts


def _settle_values(part: Part, notes: list[str]) -> None:
    values = part.values
    if values.min() >= -LARGEST_NUMBER and values.max() <= LARGEST_NUMBER:
        return
    part.values = values = np.where(np.isinf(values), np.nan, values)
    if (too_large := np.abs(values) > LARGEST_NUMBER).any():
        raise InvalidInput(
            "number_too_large",
            f"It holds {values[too_large][0]:g}, and the limit is ±{LARGEST_NUMBER:g}. Leave a "
            "value that was not measured empty.",
        )
    notes.append("Values that are saturated or were not measured count as missing.")


def _read_workbook(source: Source, others: list[Source]) -> tuple[str, list[Part]]:
    def set_aside(name: str) -> None:
        whole_name = f"{source.name}/{clean(name)}"
        others.append(replace(source, name=whole_name, content=b"", sheet=sheets[name], notes=[]))

    sheets = read_sheets(source)
    if asked := source.hints.sheet:
        if asked not in sheets:
            raise hint_conflict("sheet", f"'{asked}'", f"the sheets are {listed(sheets)}")
        for name in sheets:
            if name != asked and is_named_references(name):
                set_aside(name)
        sheets = {asked: sheets[asked]}
    found = {}
    for name, table in sheets.items():
        try:
            with located(f"Sheet '{clean(name)}'"):
                found[name] = _read(replace(source, content=b"", sheet=table))
        except InvalidInput as error:
            if len(sheets) == 1:
                raise
            if error.code != "unknown_format":
                raise InvalidInput(error.code, f"{error.detail} `sheet` picks one sheet.") from None
            set_aside(name)
    if not found:
        raise unknown_format(f"its sheets are {listed(sheets)}")
    if len(found) > 1:
        for name, (_, parts) in found.items():
            if len(parts) > 1 or len(parts[0].values) > 1:
                raise InvalidInput(
                    "sheet_needed",
                    f"The sheets {listed(found)} hold spectra. Name one in the form field `sheet`.",
                )
            parts[0].names = [clean(name)]
    return next(iter(found.values()))[0], [part for _, parts in found.values() for part in parts]
