"""Conversions between concentration units, where they are exact."""

import re

from app.errors import InvalidInput

_PREFIXES = {"k": 3, "": 0, "d": -1, "c": -2, "m": -3, "u": -6, "n": -9, "p": -12, "f": -15}
_PART = re.compile(rf"(100 ?)?([{''.join(_PREFIXES)}]?)(mol|g|[lL])")


def conversion_factor(analyte: str, received: str | None, wanted: str | None) -> float:
    """What to multiply a concentration in the received unit by. An unstated unit agrees."""
    if received is None or wanted is None or _tidy(received) == _tidy(wanted):
        return 1.0
    have, want = _parse(received), _parse(wanted)
    if have is None or want is None or have[0] != want[0]:
        raise InvalidInput(
            "unit_mismatch",
            f"'{analyte}' is calibrated in '{wanted}', and these samples give it in "
            f"'{received}', which does not convert exactly. Give it in '{wanted}'.",
        )
    return 10.0 ** (have[1] - want[1])


def _tidy(unit: str) -> str:
    return unit.strip().replace("\N{MICRO SIGN}", "u").replace("\N{GREEK SMALL LETTER MU}", "u")


def _parse(unit: str) -> tuple[tuple[str, ...], int] | None:
    """What is divided by what, and the power of ten. None for % and ppm, which do not say."""
    parts = re.sub(r"^(.?)M$", r"\1mol/L", _tidy(unit)).split("/")
    found = [match for part in parts if (match := _PART.fullmatch(part.strip()))]
    if not len(found) == len(parts) == 2:
        return None
    top, bottom = (_PREFIXES[match[2]] + (2 if match[1] else 0) for match in found)
    return tuple(match[3].lower() for match in found), top - bottom
