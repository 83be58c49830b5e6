"""A set of spectra as the JSON that requests take."""

from typing import Any

import numpy as np
import orjson
from pydantic_core import to_json

from app.schemas.spectra import describe
from app.schemas.spectra_set import SpectraSet


def spectra_as_json(spectra: SpectraSet) -> bytes:
    header, grid = spectra.header, spectra.header.grid
    first = grid.axes[0]
    axes: dict[str, Any] = {"axes": [vars(axis) for axis in grid.axes]}
    if grid.kind == "eem":
        axes = {"excitation_nm": first.points, "emission_nm": grid.axes[1].points}
    elif grid.kind == "spectrum":
        axes = {"axis": first.points, "axis_unit": first.unit}
    samples = [
        _fragments(vars(sample)) | {"values": values}
        for sample, values in zip(header.samples, np.ascontiguousarray(spectra.values), strict=True)
    ]
    document = _fragments(describe(header)) | {"kind": grid.kind, **axes, "samples": samples}
    return orjson.dumps(document, option=orjson.OPT_SERIALIZE_NUMPY)  # NaN becomes null


def _fragments(fields: dict[str, Any]) -> dict[str, Any]:
    """For orjson, which takes neither models nor integers beyond 64 bits."""
    return {name: orjson.Fragment(to_json(value)) for name, value in fields.items()}
