"""MATLAB's level 5 files (-v6, -v7).

scipy's reader is not used: one wrong type code crashes the process, and it unpacks without limit.
"""

import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.faults import cut_off, damaged
from app.readers.formats.binary import fields, need
from app.readers.limits import Allowance, refuse_over
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.variables import read_variables

Element = tuple[int, bytes]

_NUMBERS = {1: "i1", 2: "u1", 3: "i2", 4: "u2", 5: "i4", 6: "u4", 7: "f4", 9: "f8"}
_NUMBERS |= {12: "i8", 13: "u8", 17: "u2", 18: "u4"}
_MATRIX, _COMPRESSED, _UTF8 = 14, 15, 16
_CELL, _STRUCT, _OBJECT, _CHAR, _NUMERIC = 1, 2, 3, 4, range(6, 16)
_COMPLEX = 0x800
_DEEPEST = 4
_MOST_ARRAYS = 250_000


def recognises(source: Source) -> bool:
    return source.content.startswith(b"MATLAB ") and source.content[126:128] in (b"IM", b"MI")


def read(source: Source) -> list[Part]:
    content = source.content
    if content.startswith(b"MATLAB 7.3"):
        raise InvalidInput(
            "unsupported_format", "MATLAB 7.3 files are not read. Save it with save(..., '-v7')."
        )
    parser = _Parser("<" if content[126:128] == b"IM" else ">", source.allowance)
    variables: dict[str, NDArray[Any]] = {}
    try:
        for kind, body in parser.elements(content, 128):
            if kind == _COMPRESSED:
                kind, body = next(parser.elements(parser.inflate(body), 0))
            if kind == _MATRIX:
                variables |= parser.variables(body, "", 0)
    except (KeyError, ValueError, IndexError, StopIteration, zlib.error):
        raise damaged("it is not a valid MATLAB file") from None
    return [read_variables(source, variables)]


@dataclass
class _Parser:
    order: str
    allowance: Allowance
    arrays: int = field(default=0, init=False)

    def elements(self, content: bytes, at: int) -> Iterator[Element]:
        while at < len(content):
            kind, size = fields(content, at, f"{self.order}II")
            if kind >> 16:  # up to four bytes share the tag
                yield kind & 0xFFFF, content[at + 4 : at + 4 + min(kind >> 16, 4)]
                at += 8
                continue
            need(content, at + 8, size)
            self.arrays += 1
            refuse_over(self.arrays, 4 * _MOST_ARRAYS, "elements or more")
            yield kind, content[at + 8 : at + 8 + size]
            at += 8 + size + (0 if kind == _COMPRESSED else -size % 8)

    def inflate(self, body: bytes) -> bytes:
        stream = zlib.decompressobj()
        content = stream.decompress(body, self.allowance.bytes_left + 1)
        self.allowance.unpack(len(content))
        if not stream.eof:
            raise cut_off("a compressed variable ends early")
        return content

    def numbers(self, element: Element) -> NDArray[Any]:
        return np.frombuffer(element[1], self.order + _NUMBERS[element[0]])

    def variables(self, body: bytes, path: str, depth: int) -> dict[str, NDArray[Any]]:
        """Flat: a field is `name.field`, and a cell `name.1`, unless all its cells are text."""
        if not body or depth > _DEEPEST:
            return {}
        elements = self.elements(body, 0)
        flags = int(self.numbers(next(elements))[0])
        if (kind := flags & 0xFF) not in (_CELL, _STRUCT, _OBJECT, _CHAR, *_NUMERIC):
            return {}
        shape = [int(length) for length in self.numbers(next(elements))]
        own_name = next(elements)[1].decode("latin-1")[:100]
        if flags & _COMPLEX or min(shape) < 1 or not (name := path or own_name):
            return {}
        if kind in _NUMERIC:
            return {name: self.numbers(next(elements)).reshape(shape, order="F")}
        if kind == _CHAR:
            return {name: self._texts(next(elements), shape)}
        keys = self._field_names(elements, kind) if kind != _CELL else [""]
        found: dict[str, NDArray[Any]] = {}
        for i, (_, member) in enumerate(elements):
            place = f".{i // len(keys) + 1}" if kind == _CELL or math.prod(shape) > 1 else ""
            key = keys[i % len(keys)]
            found |= self.variables(member, f"{name}{place}.{key}".removesuffix("."), depth + 1)
        cells = list(found.values())
        all_text = all(cell.dtype == object and cell.size == 1 for cell in cells)
        if kind == _CELL and len(cells) == math.prod(shape) and all_text:
            return {name: np.concatenate(cells)}
        return found

    def _field_names(self, elements: Iterator[Element], kind: int) -> list[str]:
        if kind == _OBJECT:
            next(elements)  # its class
        length, names = int(self.numbers(next(elements))[0]), next(elements)[1]
        keys = (names[at : at + length].partition(b"\0")[0] for at in range(0, len(names), length))
        return [key.decode("latin-1")[:100] for key in keys] or [""]

    def _texts(self, element: Element, shape: list[int]) -> NDArray[Any]:
        """A row of a character matrix is one text, and the matrix is stored by columns."""
        if element[0] == _UTF8:
            letters = element[1].decode()
        else:
            letters = self.numbers(element).astype("<u4").tobytes().decode("utf-32-le", "replace")
        if len(letters) != math.prod(shape):
            return np.array([letters], dtype=object)
        refuse_over(shape[0], _MOST_ARRAYS, "rows of text")
        return np.array([letters[row :: shape[0]].strip() for row in range(shape[0])], dtype=object)
