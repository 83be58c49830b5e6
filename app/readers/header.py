"""What the files, the references and the form say, as the header of one set."""

from typing import Any, TypeVar

from pydantic import ValidationError

from app.errors import InvalidInput
from app.readers.entries import Entry
from app.readers.faults import hint_conflict, listed, located, quoted
from app.readers.names import Directory
from app.readers.parts import Facts, Scale, agree
from app.readers.signals import settle_signal
from app.readers.tables.headings import name_and_unit, words
from app.schemas.base import Schema
from app.schemas.samples import SampleInfo
from app.schemas.spectra import ArraySpectra, SetDescription
from app.schemas.spectra_set import Axis, Grid, SpectraHeader
from app.schemas.uploads import ReadingHints

S = TypeVar("S", bound=Schema)

_CORRECTIONS = ("blank_subtracted", "inner_filter_corrected", "raman_normalised")


def description(
    entries: list[Entry], about: Facts, hints: ReadingHints, notes: list[tuple[str, str]]
) -> SetDescription:
    """`about` is what the references table says."""
    by_part = {id(entry.part): entry for entry in entries}.values()
    corrected = {name: about.get(name, getattr(hints, name)) for name in _CORRECTIONS}
    for entry in by_part:
        with located(entry.file.name):
            own: list[str] = []
            settle_signal(entry.part, hints.signal, own)
            notes += [(entry.file.name, note) for note in own]
            for name, given in corrected.items():
                if given is False and entry.part.about.get(name):
                    raise hint_conflict(name, "false", "the file says that it is")
            silent = {name: bool(given) for name, given in corrected.items()}
            agree(about, silent | entry.part.about)
    agree(about, {"time_unit": hints.time_unit})
    known = {name: value for name, value in about.items() if name in SetDescription.model_fields}
    return _validated(SetDescription, known, "The set")


def header(
    entries: list[Entry], scales: list[Scale], described: SetDescription, hints: ReadingHints
) -> SpectraHeader:
    kind = entries[0].part.kind
    axes: list[Facts] = [vars(scale) | {"points": scale.points.tolist()} for scale in scales]
    if kind == "array":  # its axes are named by the user, under the rules of the JSON shape
        shell = {"kind": kind, "axes": axes, "samples": [{"id": "-", "values": []}]}
        _validated(ArraySpectra, shell, "The array")
    directory = Directory(entries)
    samples = [_sample(entry, directory, hints) for entry in entries]
    _check_asked_references(samples, hints)
    fields = dict(described)
    grid = Grid(kind=kind, axes=[Axis(**axis) for axis in axes], signal=fields.pop("signal"))
    return SpectraHeader(grid=grid, samples=samples, **fields)


def _sample(entry: Entry, directory: Directory, hints: ReadingHints) -> SampleInfo:
    for_all = {"instrument": hints.instrument, "dilution": hints.dilution or 1.0}
    facts: dict[str, Any] = {"id": entry.id} | for_all | entry.facts
    spike = {
        key: facts.pop(key) for key in ("spike_of", "added", "sample_fraction") if key in facts
    }
    added = {analyte: amount for analyte, amount in spike.get("added", {}).items() if amount}
    if added or "spike_of" in spike:
        if not added or "spike_of" not in spike:
            raise InvalidInput(
                "invalid_sample",
                f"Sample {quoted(entry.id)}: a spike needs both the unspiked sample, in the column "
                "`spike_of`, and an amount, in a column such as `added caffeine`.",
            )
        found = directory.find(spike["spike_of"])
        if len(found) > 1:
            raise InvalidInput(
                "invalid_sample",
                f"Sample {quoted(entry.id)} is a spike of {listed(e.id for e in found)}. Name one.",
            )
        of = found[0].id if found else spike["spike_of"]
        facts["spike"] = {
            "of": of,
            "added": added,
            "sample_fraction": spike.get("sample_fraction", 1),
        }
    for unused in {"excitation", "path_length"} & facts.keys():
        facts["metadata"] = facts.get("metadata", {}) | {unused: facts.pop(unused)}
    return _validated(SampleInfo, facts, f"Sample {quoted(entry.id)} of {entry.file.name}")


def _check_asked_references(samples: list[SampleInfo], hints: ReadingHints) -> None:
    if not hints.reference_columns:
        return
    analytes = {analyte for sample in samples for analyte in sample.concentrations}
    for name in hints.reference_columns:
        if not {words(name), words(name_and_unit(name)[0])} & set(map(words, analytes)):
            others = listed(key for sample in samples[:100] for key in sample.metadata or {})
            found = f"no such column has values; the others are {others}"
            raise hint_conflict("reference_columns", quoted(name), found)


def _validated(schema: type[S], fields: Facts, subject: str) -> S:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        fault = error.errors(include_url=False)[0]
        field = ".".join(map(str, fault["loc"]))[:200]
        raise InvalidInput(
            "invalid_sample", f"{subject}: `{field}`: {fault['msg']}. Correct it in the file."
        ) from None
