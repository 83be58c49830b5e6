"""numpy's .npy and .npz. Arrays of objects are pickles, and are never loaded."""

import io
import math
import tokenize
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.faults import damaged, located
from app.readers.formats.binary import need
from app.readers.parts import Part
from app.readers.source import Source
from app.readers.variables import read_variables


def recognises(source: Source) -> bool:
    paths = list(source.members)
    return source.content.startswith(npy.MAGIC_PREFIX) or (
        bool(paths) and all(path.endswith(".npy") for path in paths)
    )


def read(source: Source) -> list[Part]:
    variables = {}
    for path, content in (source.members or {"X": source.content}).items():
        name = path.removesuffix(".npy")
        with located(f"Array '{name[:100]}'"):
            variables[name] = _array(content)
    return [read_variables(source, variables, square="excitation_down")]


def _array(content: bytes) -> NDArray[Any]:
    stream = io.BytesIO(content)
    try:
        is_first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, by_columns, dtype = read_header(stream)
        if dtype.kind not in "biufUS" or not dtype.itemsize:
            raise InvalidInput(
                "unsupported_format",
                f"Arrays of {dtype} are not read. Save numbers or text, as with astype(str).",
            )
        need(content, stream.tell(), math.prod(shape) * dtype.itemsize)
        flat = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
        if dtype.kind == "U":  # numpy trusts its code points
            flat.astype(dtype.newbyteorder("<")).tobytes().decode("utf-32-le")
        return flat.reshape(shape, order="F" if by_columns else "C")
    except (ValueError, TypeError, SyntaxError, OverflowError, RecursionError, tokenize.TokenError):
        raise damaged("it is not a valid .npy array") from None
