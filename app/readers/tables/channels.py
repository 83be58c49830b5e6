"""Which of the columns beside an axis are spectra, and which only came with them."""

import re

from app.readers.faults import listed
from app.readers.signals import preferred, signal_named
from app.readers.source import Source
from app.readers.tables.block import Block
from app.readers.tables.headings import count_statistics, meaning, name_and_unit, words

_NO_SAMPLE = r"baseline (100|0)|energy|pixels?|sd|st ?dev|temp(erature)?( \w{1,2})?"
# Horiba's signal and lamp detectors, where c is corrected, and Shimadzu's two stages.
_STAGE = r"[st]1c?( r1c?)?|r1c?|rawdata|correctiondata"


def spectra_among(source: Source, block: Block, columns: list[int]) -> tuple[str | None, list[int]]:
    """Their signal, and their columns."""
    hints, headings = source.hints, block.headings
    kept = [i for i in columns if hints.variable and words(headings[i]) == words(hints.variable)]
    statistics = count_statistics(headings[i] for i in reversed(columns))
    samples = [i for i in columns if _is_sample(block, i)]
    closing = set(columns[len(columns) - statistics :])
    kept = kept or _last_stage(
        block, [i for i in samples if i not in closing] or samples or columns
    )
    signals = {i: _signal(block, i) for i in kept}
    signal = preferred([each for each in signals.values() if each] or [None], hints.signal)
    kept = [i for i in kept if signals[i] == signal]
    if others := [headings[i] or f"column {i + 1}" for i in sorted(set(columns) - set(kept))]:
        source.notes.append(
            f"The columns {listed(others)} were left out; `signal` or `variable` chooses."
        )
    return signal, kept


def _is_sample(block: Block, column: int) -> bool:
    """Where each spectrum has its own axis, its name stands above that."""
    is_paired = any(meaning(row[column - 1]) == "axis" for row in block.heading_rows[1:])
    names = [row[column] or (row[column - 1] if is_paired else "") for row in block.heading_rows]
    return meaning(block.headings[column]) != "axis" and not any(
        re.fullmatch(_NO_SAMPLE, words(name_and_unit(name)[0])) for name in names
    )


def _last_stage(block: Block, columns: list[int]) -> list[int]:
    """Each correction lengthens the name. S1 and R1 alone could as well be samples."""
    for row in block.heading_rows:
        names = {i: words(row[i]) for i in columns}
        if all(re.fullmatch(_STAGE, name) for name in names.values()):
            last = max(names.values(), key=lambda name: (not name.startswith("r1"), len(name)))
            if any(len(name) > 2 for name in names.values()):
                return [i for i in columns if names[i] == last]
    return columns


def _signal(block: Block, column: int) -> str | None:
    return next(filter(None, (signal_named(row[column]) for row in block.heading_rows[::-1])), None)
