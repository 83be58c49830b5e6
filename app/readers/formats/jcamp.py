"""JCAMP-DX: one block or several, as Büchi NIRCal writes too."""

import math
import re

import numpy as np

from app.readers.axes import unit_named
from app.readers.faults import cut_off, damaged, located, quoted, unknown_format
from app.readers.formats.binary import even_axis
from app.readers.formats.jcamp_numbers import decode
from app.readers.limits import MOST_LINES, refuse_over, refuse_too_many_values
from app.readers.parts import Array, Part, one_way
from app.readers.signals import preferred, signal_named
from app.readers.source import Source
from app.readers.tables.headings import clean
from app.readers.tables.numerals import NUMBER, loose_number

Block = dict[str, list[str]]

_START = re.compile(r"^\s*+##\s*+(TITLE|JCAMP.?DX)\s*+=", re.IGNORECASE | re.MULTILINE)
_CONCENTRATION = re.compile(rf"\(([^,()]++),\s*({NUMBER})\s*(?:,([^()]*+))?\)")


def recognises(source: Source) -> bool:
    return source.sheet is None and bool(_START.search(source.text[:2000]))


def read(source: Source) -> list[Part]:
    blocks = [block for block in _blocks(source.text) if "XYDATA" in block or "XYPOINTS" in block]
    if not blocks:
        raise unknown_format("this JCAMP-DX file has neither XYDATA nor XYPOINTS")
    signals = [signal_named(_value(block, "YUNITS"), or_letter=True) for block in blocks]
    signal = preferred(signals, source.hints.signal)
    chosen = [block for block, own in zip(blocks, signals, strict=True) if own == signal]
    if len(chosen) < len(blocks):
        source.notes.append(
            f"Of its {len(blocks)} blocks, the {len(chosen)} of {signal} were read; `signal` "
            "chooses others."
        )
    declared = np.nansum([loose_number(_value(block, "NPOINTS")) for block in chosen])
    refuse_too_many_values(int(np.clip(declared, 0, 1e18)))
    source.allowance.unpack(8 * int(max(declared, 0)))  # a repeat count is compression too
    return [_spectrum(block, signal) for block in chosen]


def _blocks(text: str) -> list[Block]:
    refuse_over(max(text.count("\n"), text.count("\r")), MOST_LINES, "lines")
    closed: list[Block] = []
    opened: list[Block] = []
    record: list[str] = []
    for whole in re.split(r"[\r\n]+", text):
        line = whole.partition("$$")[0].strip(" \t\0\x1a")
        if line.startswith("##"):
            label, _, value = line[2:].partition("=")
            label, record = re.sub(r"[-\s/_]", "", label).upper(), [value.strip()]
            if label == "END":
                closed += opened[-1:]
                del opened[-1:]
                continue
            if not opened or (label == "TITLE" and label in opened[-1]):
                opened.append({})
            opened[-1][label] = record
        elif line:
            record.append(line)
    declared = max(np.nan_to_num([loose_number(_value(b, "BLOCKS")) for b in opened + closed] or 0))
    # Some writers leave the outer block open, which does no harm if all inner ones are there.
    if len(opened) > 1 or (opened and not 0 < declared <= len(closed)):
        raise cut_off("it does not reach its ##END")
    return closed


def _value(block: Block, label: str) -> str:
    return block.get(label, [""])[0]


def _number(block: Block, label: str, default: float = math.nan) -> float:
    number = loose_number(_value(block, label)) if _value(block, label) else default
    if not math.isfinite(number):
        raise damaged(f"its ##{label} is {quoted(_value(block, label))}")
    return number


def _spectrum(block: Block, signal: str | None) -> Part:
    title, x_units = clean(_value(block, "TITLE")), _value(block, "XUNITS")
    with located(f"Block {quoted(title)}"):
        data = block.get("XYDATA") or block["XYPOINTS"]
        read_points = _evenly_spaced if "++" in data[0] else _pairs
        points, values = read_points(block, data[1:])
        values = values * _number(block, "YFACTOR", 1)
    unit = unit_named(x_units) or ("index" if x_units else None)
    part = one_way(points, unit, values, signal, names=[title])
    for entry in _CONCENTRATION.findall(" ".join(block.get("CONCENTRATIONS", []))):
        analyte, amount, its_unit = (clean(text.strip("<> ")) for text in entry)
        if analyte not in ("", "undef"):
            part.facts[0].setdefault("concentrations", {})[analyte] = loose_number(amount)
            if its_unit not in ("", "unknown"):
                part.about.setdefault("units", {})[analyte] = its_unit
    return part


def _evenly_spaced(block: Block, lines: list[str]) -> tuple[Array, Array]:
    count, factor = int(_number(block, "NPOINTS")), _number(block, "XFACTOR", 1)
    points = even_axis(_number(block, "FIRSTX"), _number(block, "LASTX"), count)
    found = decode(lines, count)
    indices, x = np.array(found.line_starts).T
    step = abs(points[1] - points[0])
    expected = points[0] + indices * (points[1] - points[0])
    # Lines give x rounded, and some writers add up a rounded step or leave XFACTOR out.
    allowed = 2 * step + 1e-3 * abs(points[-1] - points[0])
    errors = [np.abs(x * each - expected).max() - abs(each) for each in (factor, 1)]
    ends_agree = np.allclose(x[[0, -1]] * factor, points[[0, -1]], atol=step)
    if len(x) == count and ends_agree and np.abs(x * factor - points).max() > step / 2 + factor / 2:
        return x * factor, np.array(found.values)  # one value to a line, on an uneven axis
    if not min(errors) <= allowed:
        raise damaged("its lines do not start at the x that FIRSTX, LASTX and NPOINTS imply")
    return points, np.array(found.values)


def _pairs(block: Block, lines: list[str]) -> tuple[Array, Array]:
    count, text = int(_number(block, "NPOINTS")), " ".join(lines).replace("?", "nan")
    cells = re.findall(r"[^\s,;]+", text)
    if len(cells) != 2 * count and "." not in text:
        cells = re.findall(r"[^\s;]+", re.sub(r",(?=\d)", ".", text).replace(",", " "))
    if len(cells) != 2 * count:
        raise damaged(f"it holds {len(cells) // 2} points where NPOINTS is {count}")
    try:
        x, y = np.array(cells, dtype=float).reshape(-1, 2).T
    except ValueError:
        raise damaged("its points are not all numbers") from None
    return x * _number(block, "XFACTOR", 1), y
