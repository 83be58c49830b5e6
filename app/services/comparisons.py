"""Comparing two versions of a calibration."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sqlalchemy as sa

from app.schemas.comparisons import Comparison, Difference, Side, StandardsChange
from app.schemas.parts import part
from app.schemas.queries import UseQuery
from app.schemas.resources import CalibrationItem
from app.schemas.spectra_set import SpectraSet
from app.schemas.transfers import VersionOverview
from app.services import calibrations, datasets, validations

_COMPARED = {*VersionOverview.model_fields, "kind", "qc"} - {"notes"}


def compare(connection: sa.Connection, ref: str, other_ref: str) -> Comparison:
    sides = [_side(connection, each) for each in (ref, other_ref)]
    this, other = (
        dict(_leaves("", side.calibration.model_dump(mode="json", include=_COMPARED)))
        for side in sides
    )
    return Comparison(
        this=sides[0],
        other=sides[1],
        differences=[
            Difference(field=field, this=this.get(field), other=other.get(field))
            for field in this | other
            if this.get(field) != other.get(field)
        ],
        standards=_change(
            *(datasets.read_spectra(connection, s.calibration.dataset_id) for s in sides)
        ),
    )


def _side(connection: sa.Connection, ref: str) -> Side:
    version = calibrations.choose(connection, ref).use.calibration
    latest = UseQuery(calibration=version.id, status="succeeded", limit=1)
    return Side(
        calibration=part(calibrations.read(connection, version.id), CalibrationItem),
        validation=next(iter(validations.search(connection, latest).items), None),
    )


def _leaves(path: str, node: Any) -> Iterator[tuple[str, Any]]:
    if path == ".analytes":
        node = {each["name"]: each for each in node}
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _leaves(f"{path}.{name}", value)
    else:
        yield path[1:], node


def _change(new: SpectraSet, old: SpectraSet) -> StandardsChange:
    now, before = (
        {
            sample.id: (sample, values)
            for sample, values in zip(s.header.samples, s.values, strict=True)
        }
        for s in (new, old)
    )
    return StandardsChange(
        added=[each for each in now if each not in before],
        removed=[each for each in before if each not in now],
        changed=[
            each
            for each, (sample, values) in now.items()
            if each in before
            and not (
                sample.concentrations == before[each][0].concentrations
                and np.array_equal(values, before[each][1], equal_nan=True)
            )
        ],
    )
