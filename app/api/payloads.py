"""Receiving a body, within the limit on its size: a form with files, or else plain bytes."""

import re
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from io import BytesIO

from fastapi import Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from app.errors import InvalidInput, MalformedInput, TooLarge
from app.readers.upload import UploadedFile

_MOST_FILES = 20_000
_MOST_FIELDS = 100


@dataclass(frozen=True)
class Form:
    files: dict[str, list[UploadedFile]]
    """By field. What a browser sends for a field left empty is in neither of these."""
    fields: dict[str, str]


Payload = bytes | Form


class _FormParser(MultiPartParser):
    """Starlette takes a form that is cut off for a whole one, without its last file."""

    is_whole = False

    def on_end(self) -> None:
        self.is_whole = True


async def receive(request: Request, most_bytes: int) -> Payload:
    chunks = _limited(request, most_bytes)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        body = BytesIO()  # unlike a list of chunks, it is never held twice
        async for chunk in chunks:
            body.write(chunk)
        return body.getvalue()
    parser = _FormParser(request.headers, chunks, max_files=_MOST_FILES, max_fields=_MOST_FIELDS)
    parser.spool_max_size = most_bytes  # the bytes are wanted in memory anyway
    try:
        parts = (await parser.parse()).multi_items()
    except (MultiPartException, FormParserError) as error:
        raise MalformedInput("malformed_form", f"The form cannot be read: {error}") from None
    if not parser.is_whole:
        raise MalformedInput("malformed_form", "The form ends before its last boundary.")
    form = Form({}, {})
    for name, value in parts:
        if isinstance(value, UploadFile):
            if value.filename or value.size:
                form.files.setdefault(name, []).append(await _uploaded(value))
        elif value and form.fields.setdefault(name, value) != value:
            raise InvalidInput(
                "invalid_request", f"The form gives {name!r:.50} twice. Give it once."
            )
    return form


async def _limited(request: Request, most_bytes: int) -> AsyncGenerator[bytes, None]:
    declared, size = int(request.headers.get("content-length", 0)), 0
    _check_size(declared, most_bytes)
    async for chunk in request.stream():
        _check_size(size := size + len(chunk), most_bytes)
        yield chunk


def _check_size(size: int, most_bytes: int) -> None:
    if size > most_bytes:
        raise TooLarge(
            "body_too_large",
            f"The body is over the limit of {most_bytes} bytes. Send the samples in parts. For "
            "spectra, ASSAYD_MAX_BODY_BYTES sets it.",
        )


async def _uploaded(part: UploadFile) -> UploadedFile:
    content = await part.read()
    await part.close()
    return UploadedFile(re.sub(r"[\x00-\x1f]", "_", part.filename or "file"), content)
