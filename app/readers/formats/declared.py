"""Holding scans to the ranges that their header declares, which is how a cut is noticed."""

import re
from itertools import pairwise

import numpy as np

from app.readers.faults import cut_off
from app.readers.parts import Array, Part
from app.readers.tables.numerals import NUMBER, loose_number
from app.readers.tables.table import LONGEST_HEADER, Table

_SHORTEST_NM = 150  # below it, a length is a slit or a step


def declared_wavelengths(table: Table) -> list[float]:
    """Fields such as `EX Start WL: 200.0 nm`, in order, whatever the language of their keys."""
    values = (table.cells(row, 2)[-1] for row in range(min(table.height, LONGEST_HEADER)))
    found = (re.fullmatch(rf"({NUMBER}) ?nm", value) for value in values)
    return [nm for match in found if match and (nm := loose_number(match[1])) >= _SHORTEST_NM]


def check_declared(parts: list[Part], wavelengths: list[float]) -> None:
    """A header gives the range of excitation first. A single scan has one fixed wavelength."""
    for part in parts:
        if part.kind == "eem" and len(wavelengths) >= 4:
            for scale, ends in zip(part.scales, (wavelengths[:2], wavelengths[2:4]), strict=True):
                check_range(scale.name, scale.points, *ends)
        elif len(wavelengths) >= 4 and part.layout != "column-table":
            raise cut_off("its header declares a matrix, and none follows")
        elif len(wavelengths) > 1:
            points = part.scales[0].points
            # The fixed wavelength may equal the start, and stands before it.
            ranges = [ends for ends in pairwise(wavelengths) if abs(ends[0] - points[0]) < 1]
            if ranges := [(start, stop) for start, stop in ranges if start != stop]:
                check_range("axis", points, *ranges[0])


def check_range(name: str, points: Array, start: float, stop: float) -> None:
    """A range need not hold a whole number of steps, so it may end up to one short."""
    step = np.abs(np.diff(points)).min() if len(points) > 1 else 0
    low, high = (points.min(), points.max()) if len(points) else (np.nan, np.nan)
    if not max(abs(low - min(start, stop)), abs(high - max(start, stop))) < 0.95 * step:
        raise cut_off(
            f"its {name} runs from {low:g} to {high:g}, and its header says {start:g} to {stop:g}"
        )


def check_count(found: int, declared: str) -> None:
    if found != loose_number(declared):
        raise cut_off(f"it holds {found} points, and its header says {declared[:20] or 'nothing'}")
