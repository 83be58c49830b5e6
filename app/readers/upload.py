"""Uploaded files as one set of spectra."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.errors import InvalidInput
from app.schemas.samples import SampleInfo
from app.schemas.spectra_set import Axis, Grid, SpectraHeader, SpectraSet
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


def read_upload(
    files: Sequence[UploadedFile], references: UploadedFile | None, hints: ReadingHints
) -> Reading:
    try:
        (file,) = files
        head, *rows = csv.reader(file.content.decode().splitlines())
        points = np.array([cell for cell in head if cell[:1].isdigit()], dtype=float)
        first = len(head) - len(points)
        values = np.array([row[first:] for row in rows], dtype=float)[:, points.argsort()]
        samples = [
            SampleInfo(
                id=row[0],
                concentrations={head[i]: float(row[i]) for i in range(1, first) if row[i]},
            )
            for row in rows
        ]
    except (ValueError, IndexError, csv.Error) as error:
        raise InvalidInput("unknown_format", "Send one wide CSV file.") from error
    axis = Axis(name="axis", unit=hints.axis_unit or "nm", points=np.sort(points).tolist())
    grid = Grid(kind="spectrum", axes=[axis], signal=hints.signal)
    read = FileReading(name=file.name, format="wide-table", sample_ids=[s.id for s in samples])
    return Reading(SpectraSet(SpectraHeader(grid=grid, samples=samples), values), [read], [])
