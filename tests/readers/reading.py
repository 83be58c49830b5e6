"""Calling the readers as the service does, and checking what every reading must hold."""

import numpy as np
import pytest

from app.errors import AssaydError
from app.readers.upload import UploadedFile, read_upload
from app.schemas.uploads import ReadingHints


def _file(name, content):
    return UploadedFile(name, content.encode() if isinstance(content, str) else content)


def read(files, references=None, **hints):
    """`files` is one file's content, or contents by name."""
    files = files if isinstance(files, dict) else {"sample.csv": files}
    reading = read_upload(
        [_file(name, content) for name, content in files.items()],
        None if references is None else _file("table.csv", references),
        ReadingHints(**hints),
    )
    header, values = reading.spectra.header, reading.spectra.values
    assert values.dtype == np.float64
    assert values.shape == (len(header.samples), *header.grid.shape)
    assert not np.isinf(values).any()
    assert all(len(x) > 1 and (np.diff(x) > 0).all() for x in header.grid.points())
    assert len(set(ids(reading))) == len(values)
    return reading


def refusal(code, files, references=None, **hints):
    """The message."""
    with pytest.raises(AssaydError) as caught:
        read(files, references, **hints)
    assert caught.value.code == code, caught.value.detail
    return caught.value.detail


def ids(reading):
    return [sample.id for sample in reading.spectra.header.samples]


def samples(reading):
    return {sample.id: sample for sample in reading.spectra.header.samples}


def noted(reading, words):
    return any(words in note for note in reading.notes)


def assert_holds(reading, values, *axes, rtol=1e-6):
    for found, wanted in zip(reading.spectra.header.grid.points(), axes, strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-6)
    shape = (-1, *map(len, axes))
    np.testing.assert_allclose(reading.spectra.values, np.reshape(values, shape), rtol=rtol)
