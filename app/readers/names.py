"""Finding the samples that a name in a references table stands for."""

import re
import unicodedata
from collections.abc import Callable
from functools import cached_property

from app.readers.containers import base_name
from app.readers.entries import Entry, stem


def _loosely(name: str) -> str:
    """Without what typing and spreadsheets change: case, spacing, S01 for S1, and 7.0 for 7."""
    name = re.sub("[\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())
    name = " ".join(re.sub("[‐-―−]", "-", name).split())
    name = re.sub(r"(?<=[^\W\d_])[-_ ](?=\w)", "", name)  # after a digit, they part two numbers
    return re.sub(r"(?<![\d.,])0+(?=\d)", "", re.sub(r"^(\d++)\.0+$", r"\1", name))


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
        self._entries = entries

    def find(self, name: str) -> list[Entry]:
        name = name.replace("\\", "/") if re.search(r"\\.*\.\w+$", name) else name
        # A table may give a file with the folder that it has on the sender's computer.
        for each in (name, base_name(name)) if stem(name) != base_name(name) else (name,):
            if found := self._exactly(each) or self._roughly(each):
                return found
        return []

    def _exactly(self, name: str) -> list[Entry]:
        return next((index[name] for index in self._indices if name in index), [])

    def _roughly(self, name: str) -> list[Entry]:
        """Nothing if it could be either of two names, as 7 could be 07 or 007."""
        loose = _loosely(name)
        names = next((index[loose] for index in self._spellings if loose in index), [])
        return self._exactly(names[0]) if len(names) == 1 else []

    @cached_property
    def _indices(self) -> list[dict[str, list[Entry]]]:
        indices: list[dict[str, list[Entry]]] = [{} for _ in _KEYS]
        for index, keys in zip(indices, _KEYS, strict=True):
            for entry in self._entries:
                for key in set(keys(entry)) - {""}:
                    index.setdefault(key, []).append(entry)
        return indices

    @cached_property
    def _spellings(self) -> list[dict[str, list[str]]]:
        spellings: list[dict[str, list[str]]] = [{} for _ in _KEYS]
        for spelled, index in zip(spellings, self._indices, strict=True):
            for key in index:
                spelled.setdefault(_loosely(key), []).append(key)
        return spellings
