"""Uploaded files as one set of spectra."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.readers.companions import Companions
from app.readers.containers import Contents, ReadFile
from app.readers.entries import Entry, entries_of, give_ids
from app.readers.faults import hint_conflict, listed, located, unknown_format
from app.readers.header import description, header
from app.readers.limits import Allowance
from app.readers.merging import merge
from app.readers.names import Directory
from app.readers.parts import Facts, agree
from app.readers.references import join
from app.readers.references_layout import lists_samples
from app.readers.references_table import read_references
from app.readers.source import Source
from app.readers.tables.cells import RAMAN_SCAN
from app.readers.tables.headings import clean
from app.schemas.spectra_set import SpectraSet
from app.schemas.uploads import FileReading, ReadingHints


@dataclass(frozen=True)
class UploadedFile:
    name: str
    content: bytes


@dataclass(frozen=True)
class Reading:
    spectra: SpectraSet
    files: list[FileReading]
    notes: list[str]
    """Each guess, and any regridding."""


def read_upload(
    files: Sequence[UploadedFile], references: UploadedFile | None, hints: ReadingHints
) -> Reading:
    """Raises only the errors of `app.errors`."""
    uploads = [*files, references] if references else files
    allowance = Allowance(sum(len(file.content) for file in uploads))
    sources = [Source(clean(f.name) or "unnamed", f.content, hints, allowance) for f in uploads]
    contents = Contents()
    # A file may hold any bits. What overflows or is undefined ends as missing, or is refused.
    with np.errstate(all="ignore"):
        contents.add_all(sources[: len(files)])
        tables = sources[len(files) :] or contents.references
        return _assemble(contents, tables, hints)


def _assemble(contents: Contents, tables: list[Source], hints: ReadingHints) -> Reading:
    entries = [entry for file in contents.files for entry in entries_of(file)]
    if not entries:
        raise unknown_format("the upload holds no file of them")
    has_arrays = any(entry.part.kind != "spectrum" for entry in entries)
    scans = [entry for entry in entries if has_arrays and entry.part.kind == "spectrum"]
    samples = [entry for entry in entries if not has_arrays or entry.part.kind != "spectrum"]
    notes: list[str] = []
    give_ids(scans, [])
    companions, about = Companions(scans), Facts()
    for table in _tables(contents, tables, samples):
        give_ids(samples, [], grouping=False)
        with located(table.name):
            _join(table, samples, companions, about)
        contents.notes += [(table.name, note) for note in table.notes]
    give_ids(samples, notes)
    for sample in samples:
        companions.attach_absorbance(sample)
    _check_one_kind(samples, companions.unused(), hints)
    described = description(samples, about, hints, contents.notes)
    scales, values = merge(samples, notes)
    return Reading(
        SpectraSet(header(samples, scales, described, hints), values),
        _file_readings(contents.files, entries, companions),
        _gathered(contents.notes) + notes,
    )


def _tables(contents: Contents, sent: list[Source], samples: list[Entry]) -> list[Source]:
    """Where none was sent, a workbook's own sheet of samples serves."""
    directory, own = Directory(samples), []
    for sheet in contents.other_sheets:
        if not sent and lists_samples(sheet.table, directory):
            own.append(sheet)
        else:
            contents.notes.append((sheet.name, "Left out, as a sheet without spectra."))
    return sent or own


def _join(table: Source, samples: list[Entry], companions: Companions, about: Facts) -> None:
    rows, said = read_references(table, Directory(samples))
    agree(about, said)
    for row in rows:
        if row.facts.get("role") == RAMAN_SCAN:
            agree(about, {RAMAN_SCAN: companions.raman_scan(row)})
    join([row for row in rows if row.facts.get("role") != RAMAN_SCAN], samples, table.notes)


def _check_one_kind(samples: list[Entry], unused: list[Entry], hints: ReadingHints) -> None:
    kind = samples[0].part.kind
    if others := [entry for entry in samples + unused if entry.part.kind != kind]:
        raise InvalidInput(
            "mixed_files",
            f"'{samples[0].file.name}' is of the kind {kind}, and {listed(e.id for e in others)} "
            f"in {listed(e.file.name for e in others)} are not. Send them apart, or name each "
            "absorbance spectrum in the column `absorbance` of a `references` table.",
        )
    found = f"'{samples[0].file.name}' is of the kind {kind}"
    if hints.kind not in (None, kind):
        raise hint_conflict("kind", hints.kind, found)
    if kind != "eem" and hints.orientation in ("excitation_across", "excitation_down"):
        raise hint_conflict("orientation", hints.orientation, found)


def _file_readings(
    files: list[ReadFile], entries: list[Entry], companions: Companions
) -> list[FileReading]:
    ids: dict[int, list[str]] = {id(file): [] for file in files}
    for entry in entries:
        ids[id(entry.file)] += [sample.id for sample in companions.served.get(entry, [entry])]
    return [FileReading(name=f.name, format=f.format, sample_ids=ids[id(f)]) for f in files]


def _gathered(notes: list[tuple[str, str]]) -> list[str]:
    """A note that is true of many files is given once."""
    files: dict[str, list[str]] = {}
    for file, note in notes:
        files.setdefault(note, []).append(file)
    return [f"{listed(names)}: {note}" for note, names in files.items()]
