"""Unpacking zip files, which workbooks and .npz files are too."""

import io
import re
import zipfile
import zlib

from app.errors import InvalidInput
from app.readers.faults import cut_off, damaged
from app.readers.limits import MOST_FILES, Allowance, refuse_over

_LITTER = re.compile(r"(.*/)?(__MACOSX/.*|\.[^/]*|~\$[^/]*|Thumbs\.db|desktop\.ini)", re.IGNORECASE)
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpack(content: bytes, allowance: Allowance) -> dict[str, bytes]:
    """By path."""
    refuse_over(content.count(b"PK\x01\x02"), 3 * MOST_FILES, "entries", "too_many_files")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _FAULTS:
        raise cut_off("the zip's list of contents, which stands at its end, is missing") from None
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    if len({member.filename for member in members}) < len(members):
        raise damaged("two of its members have the same name")
    allowance.unpack(sum(member.file_size for member in members))
    return {member.filename: _read(archive, member) for member in members}


def is_litter(path: str) -> bool:
    """What operating systems and Excel leave in a folder."""
    return bool(_LITTER.fullmatch(path[-500:]))


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Other methods cannot be stopped at the size that the member declares.
    if member.flag_bits & 1 or member.compress_type not in (
        zipfile.ZIP_STORED,
        zipfile.ZIP_DEFLATED,
    ):
        raise InvalidInput(
            "unsupported_format",
            "The zip has a password or an unusual compression. Pack it as a plain zip.",
        )
    try:
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)
    except _FAULTS:
        raise damaged(f"its member {member.filename!r} does not unpack") from None
