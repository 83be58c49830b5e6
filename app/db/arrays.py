"""Arrays as bytes, in NumPy's own formats and never pickled."""

from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray


def encode_array(array: NDArray[Any]) -> bytes:
    np.save(buffer := BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def decode_array(data: bytes) -> NDArray[Any]:
    return np.load(BytesIO(data), allow_pickle=False)


def encode_arrays(arrays: dict[str, NDArray[Any]]) -> bytes:
    np.savez(buffer := BytesIO(), allow_pickle=False, **arrays)
    return buffer.getvalue()


def decode_arrays(data: bytes) -> dict[str, NDArray[Any]]:
    with np.load(BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)
