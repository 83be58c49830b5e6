"""InnoSpectra and other DLP NIRscan CSV: one spectrum, beside the signals that it came from."""

import numpy as np

from app.readers.faults import cut_off
from app.readers.parts import Array, Part
from app.readers.source import Source
from app.readers.tables.numerals import loose_number
from app.readers.tables.plain import read_table
from app.readers.tables.table import Table

_HEADINGS = r"Wavelength \(nm\)"


def recognises(source: Source) -> bool:
    return (
        source.table.find(r"\*\*\*Scan (Data|Config Information)\*\*\*|Digital Resolution:")
        is not None
    )


def read(source: Source) -> list[Part]:
    table = source.table
    if (headings := table.find(_HEADINGS)) is None:
        raise cut_off("no data follow its header")
    data = table.between(headings)
    (labels,) = data.columns(range(data.height), [0])
    end = next((row for row, label in enumerate(labels) if label.startswith("***")), None)
    parts = read_table(source, data.between(0, end))
    points = parts[0].scales[0].points
    count = _sections(table, "Digital Resolution:").sum()
    stop = _sections(table, r"End Wavelength \(nm\):").max(initial=0)
    if len(points) < count and points.max() < stop:
        raise cut_off(f"it holds {len(points)} points, and its header says {count:g}")
    return parts


def _sections(table: Table, key: str) -> Array:
    """A scan has up to five sections. The reference's own table stands to the right of them."""
    numbers = np.array([loose_number(cell) for cell in table.field(key)[:5]])
    return numbers[np.logical_and.accumulate(~np.isnan(numbers))]
