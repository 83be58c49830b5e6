"""JASCO Spectra Manager text: JCAMP-like keys, then a matrix or two columns."""

import numpy as np
from numpy.typing import NDArray

from app.errors import InvalidInput
from app.readers.axes import unit_named
from app.readers.faults import cut_off
from app.readers.formats.declared import check_count
from app.readers.parts import Array, Part, Scale, agree
from app.readers.signals import signal_named
from app.readers.source import Source
from app.readers.tables.plain import read_table


def recognises(source: Source) -> bool:
    return all(source.table.find(key) is not None for key in ("XYDATA", "XUNITS", "NPOINTS"))


def read(source: Source) -> list[Part]:
    whole = source.table
    table = whole.between((whole.find("XYDATA") or 0) + 1)
    (labels,) = table.columns(range(table.height), [0])
    footer = next((row for row, label in enumerate(labels) if label.startswith(("##", "["))), None)
    if not (table := table.between(0, footer)).lines:
        raise cut_off("no data follow XYDATA")
    x_units, y_units, count = (
        "".join(whole.field(key)[:1]) for key in ("XUNITS", "YUNITS", "NPOINTS")
    )
    try:  # the header does not say whether emission or excitation was scanned
        parts = read_table(source, table)
    except InvalidInput as error:
        if error.code != "orientation_needed":
            raise
        parts = read_table(source, table, "excitation_across")
    for part in parts:
        check_count(table.height - 1 if part.kind == "eem" else len(part.scales[0].points), count)
        if part.kind == "eem":
            part.values[_padding(part.values)] = np.nan
        else:
            part.scales = [Scale("axis", part.scales[0].points, unit_named(x_units))]
            agree(part.about, {"signal": signal_named(y_units)})
            if whole.find("Y2UNITS") is not None:  # further channels, such as a detector's gain
                part.values, part.names, part.facts = part.values[:1], [""], [{}]
                source.notes.append("Of its channels, the first was read.")
    return parts


def _padding(values: Array) -> NDArray[np.bool_]:
    """Zeros at either end of an emission scan, where it kept clear of the scatter."""
    zero = values == 0
    leading = np.logical_and.accumulate(zero, axis=-1)
    return leading | np.logical_and.accumulate(zero[..., ::-1], axis=-1)[..., ::-1]
