"""The body of a request, from whatever holds the spectra."""

import io
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from app.client.arrays import Spectra
from app.client.connection import Body
from app.client.encoding import as_form, as_json
from app.client.files import AnyPath, Files, upload
from app.errors import InvalidInput
from app.schemas.resources import Computed, DatasetItem

NewSource = Spectra | Files | AnyPath | Iterable[AnyPath]
Source = NewSource | DatasetItem | Computed
"""A calibration, prediction or decomposition stands for the dataset that it was computed from."""

_PACKED_FROM = 100_000  # values; below this JSON is as fast
_PACKED_FACTS = {"kind", "axis", "axis_unit", "excitation_nm", "emission_nm", "signal", "units"}
_PLAIN_TEXT = re.compile(r"[\w%./#+-]+( [\w%./#+-]+)*", re.ASCII)
_PLAIN_UNIT = re.compile(r"([\w%µ°./-]+( [\w%µ°./-]+)*)?", re.ASCII)


def body_of(source: Source, options: Mapping[str, Any]) -> Body:
    if isinstance(source, DatasetItem | Computed):
        stored = source.dataset_id if isinstance(source, Computed) else source.id
        return {"content": as_json({"dataset_id": stored, **options})}
    if isinstance(source, Spectra) and not _is_worth_packing(source):
        return {"content": as_json({"spectra": source.document(), **options})}
    return _form(source, options)


def dataset_body(source: NewSource) -> Body:
    if isinstance(source, Spectra) and not _is_worth_packing(source):
        return {"content": as_json(source.document())}
    return _form(source, {})


def _form(source: NewSource, options: Mapping[str, Any]) -> Body:
    if isinstance(source, Spectra):
        return _packed(source, options)
    if isinstance(source, np.ndarray | Mapping):
        raise InvalidInput(
            "axis_needed", "Give values their axes with `one_way`, `eems` or `multiway`."
        )
    return (source if isinstance(source, Files) else Files(source)).body(options)


def _is_worth_packing(spectra: Spectra) -> bool:
    """An .npz is read as a lab's file is, tidying and all, so it gets only what needs none."""
    about, columns = spectra.about, spectra.columns
    if spectra.values.size < _PACKED_FROM or about.keys() - _PACKED_FACTS:
        return False
    units = about.get("units", {})
    texts = [*columns["id"], *filter(None, columns.get("group", [])), *spectra.concentrations]
    steps = [
        np.diff(about[name]) for name in about.keys() & {"axis", "excitation_nm", "emission_nm"}
    ]
    return (
        columns.keys() <= {"id", "group"}
        and units.keys() <= spectra.concentrations.keys()
        and not any(np.isnan(column).all() for column in spectra.concentrations.values())
        and all((step > 0).all() or (step < 0).all() for step in steps)
        and all(map(_PLAIN_TEXT.fullmatch, texts))
        and all(_PLAIN_UNIT.fullmatch(str(unit)) for unit in units.values())
    )


def _packed(spectra: Spectra, options: Mapping[str, Any]) -> Body:
    about, known = spectra.about, spectra.concentrations
    arrays: dict[str, Any] = {"X": spectra.values, "ids": spectra.columns["id"]}
    arrays |= {
        name: about[name] for name in ("axis", "excitation_nm", "emission_nm") if name in about
    }
    if groups := spectra.columns.get("group"):
        arrays["group"] = [group or "" for group in groups]
    if known:
        arrays["Y"], arrays["analytes"] = np.column_stack(list(known.values())), list(known)
        arrays["units"] = [about.get("units", {}).get(name, "") for name in known]
    np.savez(content := io.BytesIO(), **arrays)
    hints = {name: about.get(name) for name in ("kind", "axis_unit", "signal")} | {
        "variable": "X",
        "orientation": "excitation_down" if about["kind"] == "eem" else "spectra_in_rows",
    }
    files = [("files", upload("arrays.npz", content.getvalue()))]
    return {"files": files, "data": as_form(options, hints)}
