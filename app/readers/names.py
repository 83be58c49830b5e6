"""Finding the samples that a name in a references table stands for."""

import re
import unicodedata
from collections.abc import Callable

from app.readers.containers import base_name
from app.readers.entries import Entry, stem


def _loosely(name: str) -> str:
    """Without what typing and spreadsheets change: case, spacing, and 007 or 7.0 for 7."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    name = re.sub(r"(?<=[^\W\d_])[ _](?=\w)", "", name)  # after a digit, they part two numbers
    return whole[1].lstrip("0") if (whole := re.fullmatch(r"(\d++)(\.0+)?", name)) else name


def _paths(entry: Entry) -> list[str]:
    steps = entry.file.name.replace("\\", "/").split("/")[-6:]
    return ["/".join(steps[i:]) for i in range(len(steps))]


_KEYS: list[Callable[[Entry], list[str]]] = [
    lambda entry: [entry.id],
    lambda entry: [entry.name],
    _paths,
    lambda entry: [stem(entry.file.name), base_name(entry.file.name).rpartition(".")[0]],
    lambda entry: [entry.part.names[entry.row]],
]


class Directory:
    """Looks a name up as an id, a file and a title in turn, and only then loosely."""

    def __init__(self, entries: list[Entry]) -> None:
        self._indices: list[tuple[Callable[[str], str], dict[str, list[Entry]]]] = []
        spellings: tuple[Callable[[str], str], ...] = (str, _loosely)
        for spell in spellings:
            for keys in _KEYS:
                index: dict[str, list[Entry]] = {}
                for entry in entries:
                    for key in set(map(spell, filter(None, keys(entry)))):
                        index.setdefault(key, []).append(entry)
                self._indices.append((spell, index))

    def find(self, name: str) -> list[Entry]:
        name = name.replace("\\", "/") if re.search(r"\\.*\.\w+$", name) else name
        # A table may give a file with the folder that it has on the sender's computer.
        for each in (name, base_name(name)) if stem(name) != base_name(name) else (name,):
            for spell, index in self._indices:
                if each and (found := index.get(spell(each))):
                    return found
        return []
