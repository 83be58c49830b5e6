"""Joining the rows of a references table to the samples of an upload."""

from collections import Counter
from dataclasses import replace

from app.errors import InvalidInput
from app.readers.entries import Entry
from app.readers.faults import listed, quoted
from app.readers.names import Directory
from app.readers.references_table import Row

# A sample without its row would silently get the default of these.
_NEEDED_BY_ALL = {"dilution", "role", "absorbance"}


def join(rows: list[Row], samples: list[Entry], notes: list[str]) -> None:
    directory = Directory(samples)
    joined: dict[Entry, Row] = {}
    spare = []
    for row in rows:
        if not (found := _find(row, directory)):
            spare.append(row)
        for entry in found:
            earlier = joined.setdefault(entry, row)
            if earlier is not row:
                joined[entry] = _merged(earlier, row, entry)
    _check_matches(spare, [entry for entry in samples if entry not in joined], rows, notes)
    uses = Counter(row.line for row in joined.values())
    for entry, row in joined.items():
        _apply(row, entry, uses[row.line] > 1, notes)
    if shared := [row.name for row in joined.values() if uses[row.line] > 1]:
        notes.append(f"The rows {listed(shared)} each describe several spectra.")


def _find(row: Row, directory: Directory) -> list[Entry]:
    """With a file and an id, the id picks one of the file's samples, or renames them."""
    found = directory.find(row.name)
    if row.file and row.id and len(found) > 1:
        named = [entry for entry in directory.find(row.id) if entry.file is found[0].file]
        return named or (found if len({entry.name for entry in found}) == 1 else [])
    if len({entry.name for entry in found}) < len({entry.file.name for entry in found}):
        raise InvalidInput(
            "invalid_references",
            f"Line {row.line}: {quoted(row.name)} could be {listed(e.id for e in found)}. Use "
            "these ids, or add a column `file`.",
        )
    return found


def _merged(earlier: Row, row: Row, entry: Entry) -> Row:
    """A sample may have a row for each analyte."""
    first, second = (each.facts.get("concentrations", {}) for each in (earlier, row))
    ignored = {"metadata": None, "concentrations": None}
    if earlier.facts | ignored != row.facts | ignored or first | second != second | first:
        raise InvalidInput(
            "invalid_references",
            f"Lines {earlier.line} and {row.line} both describe {quoted(entry.id)}, and differ. "
            "Keep one row for each sample.",
        )
    return replace(earlier, facts=earlier.facts | {"concentrations": first | second})


def _check_matches(spare: list[Row], left: list[Entry], rows: list[Row], notes: list[str]) -> None:
    """Leftovers on both sides mean a typing error. On one side they can be meant."""
    if not spare and not left:
        return
    both_sides = (
        f"Rows without a sample: {listed(row.name or f'line {row.line}' for row in spare)}. "
        f"Samples without a row: {listed(entry.id for entry in left)}."
    )
    matters = any(_NEEDED_BY_ALL & row.facts.keys() for row in rows)
    lacks_blank = any(row.facts.get("role") == "solvent_blank" for row in spare)
    if (left and (spare or matters)) or lacks_blank:
        raise InvalidInput(
            "unmatched_references",
            f"{both_sides} Make the names agree with the ids or the file names, and give each "
            "sample a row, even an empty one.",
        )
    notes.append(both_sides)


def _apply(row: Row, entry: Entry, is_shared: bool, notes: list[str]) -> None:
    if row.file and row.id:
        entry.name = row.id
    if is_shared and row.facts.get("concentrations"):
        entry.facts.setdefault("group", row.id or row.file)
    for key, value in row.facts.items():
        known = entry.facts.get(key)
        if not isinstance(value, dict) or not isinstance(known, dict):
            entry.facts[key] = value
            continue
        if key == "concentrations" and any(known.get(k, v) != v for k, v in value.items()):
            notes.append("Its values replace those that the spectra's own files give.")
        entry.facts[key] = known | value
