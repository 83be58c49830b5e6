"""The table of formats. A new one is a module in `formats`, and a row here."""

from typing import Protocol

from app.errors import InvalidInput
from app.readers.formats import (
    aqualog,
    asd,
    cary,
    edinburgh,
    foss,
    hitachi,
    innospectra,
    jasco,
    jcamp,
    matlab,
    numpy_arrays,
    omnic,
    opus,
    perkinelmer_sp,
    perkinelmer_text,
    shimadzu,
    spc,
    time_resolved,
)
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.tables import plain


class Format(Protocol):
    def recognises(self, source: Source) -> bool: ...

    def read(self, source: Source) -> list[Part]: ...


# Tried in order: signatures first, then what needs the text, then what needs it as a table.
FORMATS: dict[str, Format] = {
    "numpy": numpy_arrays,
    "matlab": matlab,
    "bruker-opus": opus,
    "thermo-omnic": omnic,
    "perkinelmer-sp": perkinelmer_sp,
    "asd": asd,
    "foss-nir": foss,
    "galactic-spc": spc,
    "jcamp-dx": jcamp,
    "perkinelmer-text": perkinelmer_text,
    "time-resolved-ascii": time_resolved,
    "cary-eclipse": cary,
    "hitachi": hitachi,
    "shimadzu-rf": shimadzu,
    "jasco": jasco,
    "edinburgh": edinburgh,
    "innospectra": innospectra,
    "horiba-aqualog": aqualog,
}

_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an .xls workbook, or an instrument's own container",
    b"\x89HDF": "HDF5",
    b"Spectral Exte File": "an OMNIC series",
    b"NIRCAL": "a NIRCal project",
    b"\x1f\x8b": "gzip",
    b"%PDF": "a PDF",
}


def refuse_what_is_not_read(content: bytes) -> None:
    for signature, name in _NOT_READ.items():
        if content.startswith(signature):
            raise InvalidInput(
                "unsupported_format",
                f"It is {name}, which is not read. Save or export it as CSV, xlsx or JCAMP-DX.",
            )


def read_source(source: Source) -> tuple[str, list[Part]]:
    """The name of the format, and what the file holds."""
    refuse_what_is_not_read(source.content)
    for name, reader in FORMATS.items():
        if reader.recognises(source):
            return name, reader.read(source)
    parts = plain.read(source)
    return parts[0].layout, parts
