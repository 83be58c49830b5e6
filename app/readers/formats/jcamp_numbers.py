"""The ordinates of JCAMP-DX's (X++(Y..Y)), plain or compressed."""

import re
from dataclasses import dataclass, field

from app.errors import InvalidInput
from app.readers.faults import cut_off, damaged, quoted

_DECIMAL = r"(?:\d++\.?\d*+|\.\d++)"
_PLAIN = re.compile(rf"[-+]?{_DECIMAL}(?:[eE][-+]?\d++)?(?![eE.])|\?|[^\s,;]")
# E is also a digit, so it opens an exponent only after a decimal point and before a sign.
_COMPRESSED = re.compile(
    rf"[-+]?\d++\.\d*+[eE][-+]\d\d|[-+]?{_DECIMAL}|[@%A-Za-s]\d*+\.?\d*+|\?|[^\s,;]"
)


def _digits(zero: str, positive: str, negative: str) -> dict[str, str]:
    signed = {letter: f"-{digit}" for digit, letter in enumerate(negative, 1)}
    return {letter: str(digit) for digit, letter in enumerate(zero + positive)} | signed


_VALUES = _digits("@", "ABCDEFGHI", "abcdefghi")
_DIFFERENCES = _digits("%", "JKLMNOPQR", "jklmnopqr")
_REPEATS = {letter: str(digit) for digit, letter in enumerate("STUVWXYZs", 1)}


@dataclass
class Ordinates:
    values: list[float] = field(default_factory=list)
    line_starts: list[tuple[int, float]] = field(default_factory=list)
    """The index of each line's first value, and the x that the line gives it."""


def decode(lines: list[str], count: int) -> Ordinates:
    """In whichever notation yields the declared number of points."""
    notations = [(lines, _COMPRESSED)]
    text = "".join(lines)
    if not re.search(r"[@%A-DF-Za-df-s]", text):
        notations.insert(0, (lines, _PLAIN))
    if "," in text and "." not in text:
        notations += [([line.replace(",", ".") for line in lines], how) for _, how in notations]
    faults = []
    for spelled, tokens in notations:
        try:
            return _decode(spelled, tokens, count)
        except InvalidInput as fault:
            faults.append(fault)
    raise faults[0]


def _decode(lines: list[str], tokens: re.Pattern[str], count: int) -> Ordinates:
    found, repeats_last = Ordinates(), False
    for line in lines:
        try:
            x, *rest = tokens.findall(line)
            own, ends_in_difference = _expand(rest, count + 1 - len(found.values))
            found.line_starts.append((len(found.values) - repeats_last, float(x)))
        except (ValueError, IndexError):
            raise damaged(f"the line {quoted(line)} cannot be decoded") from None
        if len(found.values) == count and own == [0]:  # some writers close with a check of zero
            continue
        if repeats_last and own and abs(own.pop(0) - found.values[-1]) > 1e-6:
            raise damaged(f"the line {quoted(line)} does not repeat the value before it")
        found.values += own
        repeats_last = ends_in_difference
    if len(found.values) != count:
        fault = cut_off if len(found.values) < count else damaged
        raise fault(f"it holds {len(found.values)} points where NPOINTS is {count}")
    return found


def _expand(tokens: list[str], room: int) -> tuple[list[float], bool]:
    values: list[float] = []
    difference: float | None = None
    for token in tokens:
        letter, digits = token[0], token[1:]
        if letter in _REPEATS:
            more = int(_REPEATS[letter] + digits) - 1
            if len(values) + more > room:
                raise damaged("it repeats a value beyond NPOINTS")
            last = values[-1]
            values += [last + (difference or 0) * (i + 1) for i in range(more)]
        elif letter in _DIFFERENCES:
            difference = float(_DIFFERENCES[letter] + digits)
            values.append(values[-1] + difference)
        else:
            difference = None
            values.append(float("nan" if letter == "?" else _VALUES.get(letter, letter) + digits))
    return values, difference is not None
