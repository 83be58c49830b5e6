"""A decomposition's profiles as CSV: a row for each sample and each point of each axis."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import repeat

import sqlalchemy as sa

from app.errors import Conflict
from app.schemas.multiway_reports import Profiles
from app.schemas.series_reports import SeriesProfiles
from app.schemas.spreadsheet import as_text_cell
from app.services import decompositions

Way = tuple[str, Sequence[str | float], str | None, list[list[float]]]
"""Its name, its points, their unit, and a profile for each component."""


def as_csv(connection: sa.Connection, decomposition_id: str) -> str:
    found = decompositions.read(connection, decomposition_id)
    if (profiles := found.profiles) is None:
        raise Conflict(
            "no_profiles", f"There are no profiles, as the job's status is '{found.status}'."
        )
    ways = [("sample", profiles.sample_ids, None, profiles.scores), *_axes(profiles)]
    names = [f"component {n + 1}" for n in range(max(len(way[-1]) for way in ways))]
    times: Sequence[float | None] = []
    if isinstance(profiles, SeriesProfiles):
        names, times = [species.name for species in profiles.species], profiles.times
    rows: list[Sequence[object]] = [["way", "point", "unit", "time", *names]]
    for way, points, unit, columns in ways:
        padded = [*columns, *[repeat(None)] * (len(names) - len(columns))]
        when = times if times and way == "sample" else repeat(None)
        rows += zip(repeat(way), points, repeat(unit), when, *padded, strict=False)
    csv.writer(text := io.StringIO()).writerows(
        [as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _axes(profiles: Profiles | SeriesProfiles) -> Iterator[Way]:
    if isinstance(profiles, SeriesProfiles):
        yield "axis", profiles.axis, profiles.axis_unit, profiles.spectra
    elif profiles.axes:
        yield from ((axis.name, axis.points, axis.unit, axis.profiles) for axis in profiles.axes)
    else:
        yield "excitation", profiles.excitation_nm or [], "nm", profiles.excitation or []
        yield "emission", profiles.emission_nm or [], "nm", profiles.emission or []
