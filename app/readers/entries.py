"""The samples of an upload, and the ids that they get."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from app.readers.containers import ReadFile, base_name
from app.readers.faults import listed
from app.readers.parts import Facts, Part


@dataclass(eq=False)
class Entry:
    file: ReadFile
    part: Part
    row: int
    name: str
    """What people call it. Replicates share one."""
    id: str = ""

    @property
    def facts(self) -> Facts:
        return self.part.facts[self.row]


@lru_cache(maxsize=64)  # it is asked for each spectrum of a file
def stem(path: str) -> str:
    """An extension of digits stays: OPUS and ASD count their spectra with it."""
    return re.sub(r"(?<=.)\.[A-Za-z][A-Za-z0-9]{0,4}$", "", base_name(path))


def entries_of(file: ReadFile) -> list[Entry]:
    """A lone spectrum goes by its file's name, which people choose with more care than titles."""
    places = [(part, row) for part in file.parts for row in range(len(part.values))]
    own = stem(file.name)
    if len(places) == 1:
        part = places[0][0]
        return [Entry(file, part, 0, (part.names_are_ids and part.names[0]) or own)]
    return [
        Entry(file, part, row, part.names[row] or f"{own}-{number}")
        for number, (part, row) in enumerate(places, start=1)
    ]


def give_ids(entries: list[Entry], notes: list[str], *, grouping: bool = True) -> None:
    """Namesakes in one file are replicates. In different files they are told apart by the file."""
    files_by_name: dict[str, set[str]] = {}
    for entry in entries:
        files_by_name.setdefault(entry.name, set()).add(entry.file.name)
    labels = [e.name if len(files_by_name[e.name]) == 1 else _with_file(e) for e in entries]
    if shared := [name for name, files in files_by_name.items() if len(files) > 1]:
        notes.append(f"Several files hold {listed(shared)}, so these ids include the file.")
    counts, numbers = Counter(labels), Counter[str]()
    for entry, label in zip(entries, labels, strict=True):
        entry.id = label
        if counts[label] > 1:
            if grouping:
                entry.facts.setdefault("group", label)
            while entry.id in counts:
                numbers[label] += 1
                entry.id = f"{label}#{numbers[label]}"
    if numbers:
        notes.append(f"{listed(numbers)} came more than once: numbered, and grouped as replicates.")


def _with_file(entry: Entry) -> str:
    path = entry.file.name
    return path if entry.name == stem(path) else f"{path}/{entry.name}"
